"""What a model learns from, wherever it came from."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from core.compiled import Matrix
from core.tables import Note


class Data:
    """Patterns that can be presented one at a time."""

    # In one pass over them; 0 for a stream with no end.
    count = 0

    @property
    def choices(self) -> dict[str, Any]:
        """Lab-file keys for what was decided by looking at a table, which may change."""
        return {}

    @property
    def notes(self) -> list[Note]:
        """Whatever was skipped, guessed or left out."""
        return []


class Patterns(Data, ABC):
    """Inputs with their targets."""

    # The function that the targets were made from, before any noise, where that is known.
    truth: Callable[[Matrix], Matrix] | None = None
    # Whether the targets would differ under another seed.
    is_noisy = False

    @property
    @abstractmethod
    def training(self) -> tuple[Matrix, Matrix]:
        """The inputs and the targets as kernels take them: a column for each pattern."""

    @property
    def inputs(self) -> Matrix:
        """A row for each pattern."""
        return self.training[0].T

    @property
    def targets(self) -> Matrix:
        return self.training[1].T


class GivenPatterns(Patterns):
    def __init__(self, inputs: Matrix, targets: Matrix) -> None:
        self.count = len(inputs)
        self._columns = np.ascontiguousarray(inputs.T), np.ascontiguousarray(targets.T)

    @property
    def training(self) -> tuple[Matrix, Matrix]:
        return self._columns


class GeneratedPatterns(Patterns):
    """The targets are a function's values plus noise, worked out when they are first needed."""

    truth: Callable[[Matrix], Matrix]

    def __init__(
        self,
        inputs: Matrix,
        truth: Callable[[Matrix], Matrix],
        noise: float,
        seed: int,
        choices: dict[str, Any],
    ) -> None:
        self.count, self._inputs, self.truth, self.is_noisy = len(inputs), inputs, truth, noise > 0
        self._noise, self._seed, self._choices = noise, seed, choices

    @property
    def choices(self) -> dict[str, Any]:
        return self._choices

    @property
    def inputs(self) -> Matrix:
        return self._inputs

    @cached_property
    def training(self) -> tuple[Matrix, Matrix]:
        targets = self.truth(self._inputs)
        if self.is_noisy:
            # A stream apart from the one that draws the starting weights.
            random = np.random.default_rng(self._seed).spawn(1)[0]
            targets = targets + self._noise * random.standard_normal(targets.shape)
        return GivenPatterns(self._inputs, targets).training
