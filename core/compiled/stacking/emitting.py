"""Writes a traced kernel as vector code, in LLVM's assembly language, and compiles it.

A stack has a place for each run. Places are kept in groups of eight, and a group has a row of Lanes
for whether each run stays, one for each cell, and one for each number that no call changes. A run
that does not stay is left as it was before the call.
"""

import struct
from typing import Any, NamedTuple

from core.compiled.backend import store
from core.compiled.backend.linking import bind_imports
from core.compiled.lanes import LANES
from core.compiled.stacking.symbols import Symbol
from core.compiled.stacking.tracing import Traced

_DOUBLES, _TRUTHS, _BITS = (f"<{LANES} x {kind}>" for kind in ("double", "i1", "i64"))
_INSTRUCTIONS = {
    "+": "fadd {D} {0}, {1}",
    "-": "fsub {D} {0}, {1}",
    "*": "fmul {D} {0}, {1}",
    "/": "fdiv {D} {0}, {1}",
    "negate": "fneg {D} {0}",
    "<": "fcmp olt {D} {0}, {1}",
    "<=": "fcmp ole {D} {0}, {1}",
    "==": "fcmp oeq {D} {0}, {1}",
    "and": "and {T} {0}, {1}",
    "or": "or {T} {0}, {1}",
    "not": "icmp eq {T} {0}, zeroinitializer",
    "select": "select {T} {0}, {D} {1}, {D} {2}",
    "bits of": "bitcast {D} {0} to {B}",
    "from bits": "bitcast {B} {0} to {D}",
    **{f"bit {name}": name + " {B} {0}, {1}" for name in ("sub", "and", "shl", "ashr")},
}


class Entry(NamedTuple):
    """A function that a struct can hold. Its code lasts as long as its `library`."""

    address: int
    library: object


class StackCode:
    """`repeat(stack, groups, times)` calls the kernel on each run. `put` and `get(stack, place,
    addresses)` move a run into a place and out, given where its `cells` are."""

    def __init__(self, traced: Traced) -> None:
        writer = _Writer(traced)
        self.cells, self.rows = [cell for cell, _, _ in traced.cells], writer.rows
        # In operations, for one call.
        self.length = len(traced.symbols)
        library = _compiled(writer.module())
        self.repeat, self.put, self.get = (
            Entry(library.get_function_address(name), library) for name in ("repeat", "put", "get")
        )


def _compiled(assembly: str) -> Any:
    """In a library of its own, so that its memory is freed with it."""
    from llvmlite import binding

    machine = store.target_machine(store.processor_level())
    with binding.parse_assembly(assembly) as module:
        code = machine.emit_object(module)
    bind_imports("a stack of runs", code, binding)
    library = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    library.add_object_file(binding.ObjectFileRef.from_data(code))
    library.finalize_object()
    return library


def _spread(kind: str, text: object) -> str:
    return "<" + ", ".join([f"{kind} {text}"] * LANES) + ">"


def _constant(number: float) -> str:
    return _spread("double", "0x" + struct.pack(">d", number).hex())


class _Writer:
    def __init__(self, traced: Traced) -> None:
        self._traced = traced
        self._lines: list[str] = []
        self._declared: dict[str, str] = {}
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

    def module(self) -> str:
        self._repeat()
        self._move("put")
        self._move("get")
        seldom = '!0 = !{!"branch_weights", i32 1, i32 2000}'
        return "\n".join([*self._lines, *self._declared.values(), seldom])

    def _do(self, instruction: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {instruction}")
        return name

    def _row(self, row: int) -> str:
        return self._do(f"getelementptr double, ptr {self._group}, i64 {row * LANES}")

    def _store(self, row: int, value: str) -> None:
        self._lines.append(f"store {_DOUBLES} {value}, ptr {self._row(row)}, align 8")

    def _open_loop(self, name: str) -> None:
        """It counts in %name, from 0, and runs at least once."""
        self._lines += [
            f"br label %{name}.before\n{name}.before:\nbr label %{name}.top\n{name}.top:",
            f"%{name} = phi i64 [0, %{name}.before], [%{name}.next, %{name}.end]",
        ]

    def _close_loop(self, name: str, count: str) -> None:
        self._lines += [
            f"br label %{name}.end\n{name}.end:\n%{name}.next = add i64 %{name}, 1",
            f"%{name}.more = icmp slt i64 %{name}.next, {count}",
            f"br i1 %{name}.more, label %{name}.top, label %{name}.after\n{name}.after:",
        ]

    def _enter_group(self, group: str) -> None:
        first = self._do(f"mul i64 {group}, {self.rows * LANES}")
        self._group = self._do(f"getelementptr double, ptr %stack, i64 {first}")

    def _repeat(self) -> None:
        self._lines.append("define void @repeat(ptr %stack, i64 %groups, i64 %times) nounwind {")
        self._open_loop("first")
        self._enter_group("%first")
        for value, position in zip(
            self._values(list(self._settled.values())), self._settled, strict=True
        ):
            self._store(self._row_of[position], value)
        self._close_loop("first", "%groups")
        # The groups are the inner loop, since the processor can overlap their work.
        self._open_loop("time")
        self._open_loop("group")
        self._enter_group("%group")
        pairs = [one for pair in self._changed for one in pair]
        stays, *values = self._values([self._traced.stays, *pairs], is_settled=True)
        self._store(0, self._instruction("select", stays, _constant(1), "zeroinitializer"))
        for (cell, _), before, after in zip(self._changed, values[::2], values[1::2], strict=True):
            self._store(
                self._row_of[cell.position], self._instruction("select", stays, after, before)
            )
        self._close_loop("group", "%groups")
        self._close_loop("time", "%times")
        self._lines.append("ret void\n}")

    def _values(self, roots: list[Symbol], is_settled: bool = False) -> list[str]:
        def is_held(symbol: Symbol) -> bool:
            return symbol.operation == "cell" or (is_settled and symbol.position in self._settled)

        needed = {root.position for root in roots}
        names: dict[int, str] = {}
        for symbol in reversed(self._traced.symbols):
            if symbol.position in needed and not is_held(symbol):
                needed.update(one.position for one in symbol.operands)
        for symbol in (one for one in self._traced.symbols if one.position in needed):
            if is_held(symbol):
                row = self._row(self._row_of[symbol.position])
                name = self._do(f"load {_DOUBLES}, ptr {row}, align 8")
            elif symbol.operation == "constant":
                name = _constant(symbol.detail)
            elif symbol.operation == "bit mask":
                name = _spread("i64", symbol.detail)
            elif symbol.operation == "entry":
                name = self._entries(symbol.detail, names[symbol.operands[0].position])
            elif symbol.operation == "call":
                function, count = symbol.detail
                name = self._call(function, count, [names[one.position] for one in symbol.operands])
            else:
                operands = (names[one.position] for one in symbol.operands)
                name = self._instruction(symbol.operation, *operands)
            names[symbol.position] = name
        return [names[root.position] for root in roots]

    def _instruction(self, operation: str, *operands: str) -> str:
        if operation in _INSTRUCTIONS:
            return self._do(
                _INSTRUCTIONS[operation].format(*operands, D=_DOUBLES, T=_TRUTHS, B=_BITS)
            )
        if operation == "small whole":
            # Only the newest processors can convert 64 bits.
            short = self._do(f"trunc {_BITS} {operands[0]} to <{LANES} x i32>")
            return self._do(f"sitofp <{LANES} x i32> {short} to {_DOUBLES}")
        return self._apply(f"llvm.{operation}.v{LANES}f64", _DOUBLES, list(operands))

    def _entries(self, table: int, indices: str) -> str:
        """Of the table at an address."""
        entries = "poison"
        for lane in range(LANES):
            index = self._do(f"extractelement {_BITS} {indices}, i64 {lane}")
            at = self._do(f"getelementptr double, ptr inttoptr (i64 {table} to ptr), i64 {index}")
            entry = self._do(f"load double, ptr {at}")
            entries = self._do(f"insertelement {_DOUBLES} {entries}, double {entry}, i64 {lane}")
        return entries

    def _apply(self, function: str, kind: str, operands: list[str]) -> str:
        kinds = ", ".join([kind] * len(operands))
        self._declared[function] = f"declare {kind} @{function}({kinds}) nounwind"
        return self._do(f"call {kind} @{function}({', '.join(f'{kind} {a}' for a in operands)})")

    def _call(self, function: str, count: int, operands: list[str]) -> str:
        """The C library's, a lane at a time. An operand past `count` says which lanes need it."""
        name, is_needed = f"call{len(self._lines)}", "true"
        self._lines.append(f"br label %{name}.test\n{name}.test:")
        if operands[count:]:
            lanes = self._do(f"bitcast {_TRUTHS} {operands[count]} to i{LANES}")
            is_needed = self._do(f"icmp ne i{LANES} {lanes}, 0")
        self._lines.append(f"br i1 {is_needed}, label %{name}.do, label %{name}.done, !prof !0")
        self._lines.append(f"{name}.do:")
        self._open_loop(name)
        # Through the group's first row, which is written afresh at the end of the call.
        taken = [self._do(f"extractelement {_DOUBLES} {a}, i64 %{name}") for a in operands[:count]]
        result = self._apply(function, "double", taken)
        lane = self._do(f"getelementptr double, ptr {self._group}, i64 %{name}")
        self._lines.append(f"store double {result}, ptr {lane}")
        self._close_loop(name, str(LANES))
        results = self._do(f"load {_DOUBLES}, ptr {self._group}, align 8")
        self._lines.append(f"br label %{name}.done\n{name}.done:")
        return self._do(
            f"phi {_DOUBLES} [zeroinitializer, %{name}.test], [{results}, %{name}.after]"
        )

    def _move(self, name: str) -> None:
        self._lines.append(f"define void @{name}(ptr %stack, i64 %place, ptr %cells) nounwind {{")
        self._enter_group(self._do(f"udiv i64 %place, {LANES}"))
        lane = self._do(f"urem i64 %place, {LANES}")
        self._group = self._do(f"getelementptr double, ptr {self._group}, i64 {lane}")
        for k, (cell, _, _) in enumerate(self._traced.cells):
            own = self._do(f"load ptr, ptr {self._do(f'getelementptr ptr, ptr %cells, i64 {k}')}")
            ends = [("i64" if cell.is_whole else "double", own), ("double", self._row(1 + k))]
            (kind, source), (new_kind, target) = ends if name == "put" else ends[::-1]
            value = self._do(f"load {kind}, ptr {source}")
            if cell.is_whole:
                cast = "sitofp" if name == "put" else "fptosi"
                value = self._do(f"{cast} {kind} {value} to {new_kind}")
            self._lines.append(f"store {new_kind} {value}, ptr {target}")
        self._lines.append("ret void\n}")
