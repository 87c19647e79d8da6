"""A function of a network's inputs, for it to approximate."""

import re

import numpy as np

from core.base.i18n import tr
from core.compiled import Matrix
from core.problems.formula.parser import parse
from core.problems.formula.tokens import FormulaError


def input_names(count: int) -> list[str]:
    return ["p"] if count == 1 else [f"p{k + 1}" for k in range(count)]


class TargetFormula:
    """In p, or p1, p2, …; x and y may stand for the first two."""

    def __init__(self, text: str, inputs: int) -> None:
        names = input_names(inputs)
        if not text.strip():
            example = f"sin(pi {names[0]})"
            raise FormulaError(tr("type a formula, such as {example}", example=example))
        # A heading tells the parser that the p of 2πp is a variable.
        heading = "" if "=" in text else f"f({', '.join(names)}) = "
        try:
            self._parsed = parse(heading + text)
        except FormulaError as error:
            position = max(0, error.position - len(heading))
            raise FormulaError(str(error), position, error.length) from None
        for place, name in self._parsed.spellings.items():
            known = rf"[px][(\[]?[0-9]+[)\]]?|{'[px]' if place == 0 else 'y'}"
            if place >= inputs or not re.fullmatch(known, name):
                found = re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text, re.IGNORECASE)
                first, end = found.span() if found else (0, len(text))
                listed = ", ".join(names if inputs < 4 else [names[0], "…", names[-1]])
                message = tr(
                    "{part} is not an input of this network, which has {inputs}",
                    part=name,
                    inputs=listed,
                )
                raise FormulaError(message, first, end - first)

    def __call__(self, inputs: Matrix) -> Matrix:
        """A column, with a row for each row of `inputs`."""
        (values,) = self._parsed.graph.values([self._parsed.value], list(inputs.T))
        return np.broadcast_to(values, len(inputs)).astype(float)[:, None]
