"""Patterns that are small black and white pictures, such as letters, and a network's answers."""

import math
from dataclasses import dataclass

import numpy as np

from core.problems import Problem
from core.studies.tasks import OneShot

SIDES, MOST_PICTURES, MOST_OUTPUTS = range(3, 7), 11, 3

# Whether each pixel is dark, row by row.
Picture = tuple[bool, ...]


@dataclass(frozen=True)
class Pictures:
    problem: Problem
    side: int
    patterns: list[Picture]
    targets: list[list[float]]
    # The input of a light pixel, 0 or −1. A dark one's is 1.
    light: float

    def inputs(self, pictures: list[Picture]) -> list[list[float]]:
        return [[1.0 if dark else self.light for dark in picture] for picture in pictures]

    def redrawn(self, index: int, picture: Picture) -> Problem:
        patterns = [*self.patterns[:index], picture, *self.patterns[index + 1 :]]
        return self.problem.edited(inputs=self.inputs(patterns))


def pictures_of(problem: Problem) -> Pictures | None:
    """None unless its patterns are typed, few, square, and of two values."""
    if not (problem.network and problem.patterns and "inputs" in problem.source):
        return None
    layers, patterns = problem.network.layers, problem.patterns
    side = math.isqrt(layers[0])
    is_small = patterns.count <= MOST_PICTURES and layers[-1] <= MOST_OUTPUTS
    if not (is_small and side in SIDES and side**2 == layers[0]):
        return None
    is_dark = patterns.inputs == 1
    lights = set(patterns.inputs[~is_dark].tolist()) or {-1.0}
    if lights not in ({0.0}, {-1.0}):
        return None
    pictures = list(map(tuple, is_dark.tolist()))
    return Pictures(problem, side, pictures, patterns.targets.tolist(), lights.pop())


class Answers(OneShot):
    """The outputs for each pattern, and last for one more picture."""

    def answer(self, request: tuple[Pictures, list[float], Picture]) -> list[list[float]]:
        pictures, weights, other = request
        assert pictures.problem.network
        inputs = np.array(pictures.inputs([*pictures.patterns, other]))
        return list(pictures.problem.network.response(np.array(weights), inputs).tolist())
