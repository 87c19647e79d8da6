"""What a model learns from, wherever it came from."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from core.compiled import Matrix


class Data:
    """Patterns that can be presented one at a time."""

    # In one pass over them; 0 for a stream with no end.
    count = 0

    @property
    def choices(self) -> dict[str, Any]:
        """Lab-file keys for what was decided by looking at a table, which may change."""
        return {}

    def remarks(self) -> list[str]:
        """Whatever was skipped, guessed or left out."""
        return []


class Patterns(Data, ABC):
    """Inputs with their targets."""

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
    """The targets are a teacher's answers, worked out when they are first needed."""

    def __init__(self, inputs: Matrix, teacher: Callable[[Matrix], Matrix]) -> None:
        self.count, self._inputs, self._teacher = len(inputs), inputs, teacher

    @cached_property
    def training(self) -> tuple[Matrix, Matrix]:
        return GivenPatterns(self._inputs, self._teacher(self._inputs)).training
