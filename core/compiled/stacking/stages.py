"""Writes traced symbols as straight code for one point, which stops after the stage asked for."""

from collections.abc import Mapping, Sequence

from core.compiled.stacking.assembly import Assembly, Entry
from core.compiled.stacking.symbols import Symbol


def staged_code(inputs: Sequence[Symbol], stages: Sequence[Mapping[int, Symbol]]) -> Entry:
    """A function `(numbers, last stage)`. The inputs are the first of those numbers, and each
    stage says which of the others it writes."""
    code = Assembly(1)
    code.lines.append("define void @stages(ptr %numbers, i64 %last) nounwind {")
    code.scratch = code.do("alloca double")
    rows = {symbol.position: row for row, symbol in enumerate(inputs)}
    names: dict[int, str] = {}
    for k, stage in enumerate(stages):
        values = code.values(list(stage.values()), "%numbers", rows, names)
        for row, value in zip(stage, values, strict=True):
            code.store("%numbers", row, value)
        is_last = code.do(f"icmp eq i64 %last, {k}")
        code.lines.append(f"br i1 {is_last}, label %end, label %after{k}\nafter{k}:")
    code.lines.append("br label %end\nend:\nret void\n}")
    return code.compiled("stages")[0]
