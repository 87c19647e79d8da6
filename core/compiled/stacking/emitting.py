"""Writes a traced kernel as vector code for a stack.

A stack has a place for each run. Places are kept in groups of eight, and a group has a row of Lanes
for whether each run stays, one for each cell, and one for each number that no call changes. A run
that does not stay is left as it was before the call.
"""

from core.compiled.lanes import LANES
from core.compiled.stacking.assembly import Assembly
from core.compiled.stacking.symbols import Symbol
from core.compiled.stacking.tracing import Traced


class StackCode:
    """`repeat(stack, groups, times)` calls the kernel on each run. `put` and `get(stack, place,
    addresses)` move a run into a place and out, given where its `cells` are."""

    def __init__(self, traced: Traced) -> None:
        writer = _Writer(traced)
        self.cells, self.rows = [cell for cell, _, _ in traced.cells], writer.rows
        # In operations, for one call.
        self.length = len(traced.symbols)
        self.repeat, self.put, self.get = writer.compiled("repeat", "put", "get")


class _Writer(Assembly):
    def __init__(self, traced: Traced) -> None:
        super().__init__(LANES)
        self._traced = traced
        # The address of the group that is being worked on.
        self._group = ""
        self._changed = [
            (before, after) for _, before, after in traced.cells if after is not before
        ]
        # What depends only on settings is worked out once, before the calls.
        moving = {before.position for before, _ in self._changed}
        for symbol in traced.symbols:
            if any(one.position in moving for one in symbol.operands):
                moving.add(symbol.position)
        read = (one for at in traced.symbols if at.position in moving for one in at.operands)
        self._settled = {
            one.position: one
            for one in read
            if one.position not in moving and one.operands and one.is_double
        }
        held = [*(before.position for _, before, _ in traced.cells), *self._settled]
        self._row_of = {position: row for row, position in enumerate(held, 1)}
        self.rows = 1 + len(held)
        self._repeat()
        self._move("put")
        self._move("get")

    def _enter_group(self, group: str) -> None:
        first = self.do(f"mul i64 {group}, {self.rows * LANES}")
        self._group = self.do(f"getelementptr double, ptr %stack, i64 {first}")
        # Its first row is written afresh at the end of each call.
        self.scratch = self._group

    def _repeat(self) -> None:
        self.lines.append("define void @repeat(ptr %stack, i64 %groups, i64 %times) nounwind {")
        self.open_loop("first")
        self._enter_group("%first")
        for value, position in zip(
            self._values(list(self._settled.values())), self._settled, strict=True
        ):
            self.store(self._group, self._row_of[position], value)
        self.close_loop("first", "%groups")
        # The groups are the inner loop, since the processor can overlap their work.
        self.open_loop("time")
        self.open_loop("group")
        self._enter_group("%group")
        pairs = [one for pair in self._changed for one in pair]
        stays, *values = self._values([self._traced.stays, *pairs], is_settled=True)
        self.store(
            self._group, 0, self.instruction("select", stays, self.constant(1), "zeroinitializer")
        )
        for (cell, _), before, after in zip(self._changed, values[::2], values[1::2], strict=True):
            self.store(
                self._group,
                self._row_of[cell.position],
                self.instruction("select", stays, after, before),
            )
        self.close_loop("group", "%groups")
        self.close_loop("time", "%times")
        self.lines.append("ret void\n}")

    def _values(self, roots: list[Symbol], is_settled: bool = False) -> list[str]:
        rows = {
            at: row for at, row in self._row_of.items() if is_settled or at not in self._settled
        }
        return self.values(roots, self._group, rows, {})

    def _move(self, name: str) -> None:
        self.lines.append(f"define void @{name}(ptr %stack, i64 %place, ptr %cells) nounwind {{")
        self._enter_group(self.do(f"udiv i64 %place, {LANES}"))
        lane = self.do(f"urem i64 %place, {LANES}")
        self._group = self.do(f"getelementptr double, ptr {self._group}, i64 {lane}")
        for k, (cell, _, _) in enumerate(self._traced.cells):
            own = self.do(f"load ptr, ptr {self.do(f'getelementptr ptr, ptr %cells, i64 {k}')}")
            ends = [
                ("i64" if cell.is_whole else "double", own),
                ("double", self.row(self._group, 1 + k)),
            ]
            (kind, source), (new_kind, target) = ends if name == "put" else ends[::-1]
            value = self.do(f"load {kind}, ptr {source}")
            if cell.is_whole:
                cast = "sitofp" if name == "put" else "fptosi"
                value = self.do(f"{cast} {kind} {value} to {new_kind}")
            self.lines.append(f"store {new_kind} {value}, ptr {target}")
        self.lines.append("ret void\n}")
