"""Writes traced symbols in LLVM's assembly language, for some number of lanes, and compiles it."""

import struct
from collections.abc import Mapping
from typing import NamedTuple

from core.compiled.backend import store
from core.compiled.backend.linking import bind_imports
from core.compiled.stacking.symbols import Symbol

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


class Assembly:
    """Each symbol is a vector of `width` numbers."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.doubles, self._truths, self._bits = (
            f"<{width} x {kind}>" for kind in ("double", "i1", "i64")
        )
        self.lines: list[str] = []
        # The address of room for one vector, which a call to the C library overwrites.
        self.scratch = ""
        self._declared: dict[str, str] = {}

    def compiled(self, *names: str) -> list[Entry]:
        """In a library of their own, so that its memory is freed with them."""
        from llvmlite import binding

        seldom = '!0 = !{!"branch_weights", i32 1, i32 2000}'
        machine = store.target_machine(store.processor_level())
        text = "\n".join([*self.lines, *self._declared.values(), seldom])
        with binding.parse_assembly(text) as module:
            code = machine.emit_object(module)
        bind_imports("traced code", code, binding)
        library = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
        library.add_object_file(binding.ObjectFileRef.from_data(code))
        library.finalize_object()
        return [Entry(library.get_function_address(name), library) for name in names]

    def do(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def row(self, base: str, row: int) -> str:
        return self.do(f"getelementptr double, ptr {base}, i64 {row * self.width}")

    def store(self, base: str, row: int, value: str) -> None:
        self.lines.append(f"store {self.doubles} {value}, ptr {self.row(base, row)}, align 8")

    def _spread(self, kind: str, text: object) -> str:
        return "<" + ", ".join([f"{kind} {text}"] * self.width) + ">"

    def constant(self, number: float) -> str:
        return self._spread("double", "0x" + struct.pack(">d", number).hex())

    def open_loop(self, name: str) -> None:
        """It counts in %name, from 0, and runs at least once."""
        self.lines += [
            f"br label %{name}.before\n{name}.before:\nbr label %{name}.top\n{name}.top:",
            f"%{name} = phi i64 [0, %{name}.before], [%{name}.next, %{name}.end]",
        ]

    def close_loop(self, name: str, count: str) -> None:
        self.lines += [
            f"br label %{name}.end\n{name}.end:\n%{name}.next = add i64 %{name}, 1",
            f"%{name}.more = icmp slt i64 %{name}.next, {count}",
            f"br i1 %{name}.more, label %{name}.top, label %{name}.after\n{name}.after:",
        ]

    def values(
        self, roots: list[Symbol], base: str, rows: Mapping[int, int], names: dict[int, str]
    ) -> list[str]:
        """By position, `rows` has the symbols that are kept at `base`, and `names` those that are
        at hand. It gains the ones that are worked out here."""
        needed, waiting = {}, list(roots)
        while waiting:
            symbol = waiting.pop()
            if symbol.position not in names and symbol.position not in needed:
                needed[symbol.position] = symbol
                waiting += () if symbol.position in rows else symbol.operands
        for position, symbol in sorted(needed.items()):
            operands = [] if position in rows else [names[one.position] for one in symbol.operands]
            if position in rows:
                name = self.do(
                    f"load {self.doubles}, ptr {self.row(base, rows[position])}, align 8"
                )
            elif symbol.operation == "constant":
                name = self.constant(symbol.detail)
            elif symbol.operation == "bit mask":
                name = self._spread("i64", symbol.detail)
            elif symbol.operation == "entry":
                name = self._entries(symbol.detail, *operands)
            elif symbol.operation == "call":
                name = self._call(symbol.detail[0], symbol.detail[1], operands)
            else:
                name = self.instruction(symbol.operation, *operands)
            names[position] = name
        return [names[root.position] for root in roots]

    def instruction(self, operation: str, *operands: str) -> str:
        if operation in _INSTRUCTIONS:
            return self.do(
                _INSTRUCTIONS[operation].format(
                    *operands, D=self.doubles, T=self._truths, B=self._bits
                )
            )
        if operation == "small whole":
            # Only the newest processors can convert 64 bits.
            short = self.do(f"trunc {self._bits} {operands[0]} to <{self.width} x i32>")
            return self.do(f"sitofp <{self.width} x i32> {short} to {self.doubles}")
        return self._apply(f"llvm.{operation}.v{self.width}f64", self.doubles, list(operands))

    def _entries(self, table: int, indices: str) -> str:
        """Of the table at an address."""
        entries = "poison"
        for lane in range(self.width):
            index = self.do(f"extractelement {self._bits} {indices}, i64 {lane}")
            at = self.do(f"getelementptr double, ptr inttoptr (i64 {table} to ptr), i64 {index}")
            entry = self.do(f"load double, ptr {at}")
            entries = self.do(f"insertelement {self.doubles} {entries}, double {entry}, i64 {lane}")
        return entries

    def _apply(self, function: str, kind: str, operands: list[str]) -> str:
        kinds = ", ".join([kind] * len(operands))
        self._declared[function] = f"declare {kind} @{function}({kinds}) nounwind"
        return self.do(f"call {kind} @{function}({', '.join(f'{kind} {a}' for a in operands)})")

    def _call(self, function: str, count: int, operands: list[str]) -> str:
        """The C library's, a lane at a time. An operand past `count` says which lanes need it."""
        name, is_needed = f"call{len(self.lines)}", "true"
        self.lines.append(f"br label %{name}.test\n{name}.test:")
        if operands[count:]:
            lanes = self.do(f"bitcast {self._truths} {operands[count]} to i{self.width}")
            is_needed = self.do(f"icmp ne i{self.width} {lanes}, 0")
        self.lines.append(f"br i1 {is_needed}, label %{name}.do, label %{name}.done, !prof !0")
        self.lines.append(f"{name}.do:")
        self.open_loop(name)
        taken = [
            self.do(f"extractelement {self.doubles} {a}, i64 %{name}") for a in operands[:count]
        ]
        result = self._apply(function, "double", taken)
        lane = self.do(f"getelementptr double, ptr {self.scratch}, i64 %{name}")
        self.lines.append(f"store double {result}, ptr {lane}")
        self.close_loop(name, str(self.width))
        results = self.do(f"load {self.doubles}, ptr {self.scratch}, align 8")
        self.lines.append(f"br label %{name}.done\n{name}.done:")
        return self.do(
            f"phi {self.doubles} [zeroinitializer, %{name}.test], [{results}, %{name}.after]"
        )
