"""Verdicts on surfaces whose stationary points are known by construction.

Each is a sum of profiles, one for each hidden coordinate u, which is then bent, turned, stretched
and shifted; F is scaled and offset.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from core.engine.batch import Batch
from core.engine.stationary import KINDS, SHAPE_NAMES, Classifier
from core.methods import METHODS
from tests.oracles import build

# A profile; where it is stationary, and whether it rises (+), falls (−) or does both (±) from
# there; and beyond which |u| it has levelled off.
PROFILES = [
    ("{u}^2", {0: "+"}, None),
    ("-{u}^2", {0: "-"}, None),
    ("{u}^4", {0: "+"}, None),
    ("-{u}^4", {0: "-"}, None),
    ("{u}^6", {0: "+"}, None),
    ("{u}^3", {0: "+-"}, None),
    ("abs({u})", {0: "+"}, None),
    ("abs({u})^1.5", {0: "+"}, None),
    ("({u}^2-1)^2", {-1: "+", 0: "-", 1: "+"}, None),
    ("({u}^2-1)^4", {-1: "+", 0: "-", 1: "+"}, None),
    ("({u}^3-3*{u})", {-1: "-", 1: "+"}, None),
    ("sqrt(1+{u}^2)", {0: "+"}, None),
    ("(exp({u})-{u})", {0: "+"}, None),
    ("-exp(-{u}^2)", {0: "+"}, 2.5),
    ("exp(-{u}^2)", {0: "-"}, 2.5),
    ("tanh({u})", {}, 2.5),
    ("0*{u}", None, None),
]
# How far a tail is from its limit. Under 1e-11, along a slanting or bent floor, doubles cannot
# tell it from a level one.
LEFT_OF_TAIL = {
    "-exp(-{u}^2)": lambda u: np.exp(-u * u),
    "exp(-{u}^2)": lambda u: np.exp(-u * u),
    "tanh({u})": lambda u: 2 * np.exp(-2 * abs(u)),
}
RUNS = [("bfgs", {}), ("newton", {}), ("scaled-conjugate-gradient", {}), ("rprop", {}),
        ("conjugate-gradient", {"step": "wolfe"}), ("bfgs", {"gradient_tol": 1e-6}),
        ("newton", {"gradient_tol": 0}), ("bfgs", {"max_iterations": 4}), ("l-bfgs", {}),
        ("trust-region", {}), ("nelder-mead", {}),
        ("nelder-mead", {"simplex_tol": 1e-3})]  # fmt: skip


@dataclass
class Surface:
    profiles: list
    stiffness: np.ndarray
    turn: np.ndarray
    bend: float
    units: np.ndarray
    shift: np.ndarray
    problem: object

    def hidden(self, x):
        u = (x / self.units - self.shift) @ self.turn.T
        u[0] += self.bend * u[-1] ** 2
        return u

    def truth(self, x, near, tails_are_flat=False):
        """The verdict due to a point that is this near a stationary one; or else None."""
        ways, is_flat = "", False
        terms = zip(self.profiles, self.stiffness, self.hidden(x), strict=True)
        for (text, points, _), weight, u in terms:
            if tails_are_flat and text in LEFT_OF_TAIL and weight * LEFT_OF_TAIL[text](u) < 1e-11:
                points = None
            found = [way for at, way in (points or {}).items() if abs(u - at) <= near]
            if points is not None and not found:
                return None
            ways, is_flat = ways + "".join(found), is_flat or points is None
        if "+" in ways and "-" in ways:
            return "saddle"
        if is_flat:
            return "ridge" if "-" in ways else "valley"
        return "minimum" if "+" in ways else "maximum"

    def is_on_a_tail(self, x):
        tails = zip(self.profiles, self.hidden(x), strict=True)
        return any(beyond and abs(u) > beyond for (_, _, beyond), u in tails)


def draw_surface(random):
    size = random.choice([1, 2, 2, 2, 2, 3])
    profiles = [PROFILES[k] for k in random.integers(len(PROFILES) - 1, size=size)]
    if size > 1 and random.random() < 0.15:
        profiles[-1] = PROFILES[-1]

    def sometimes(values, otherwise):
        return values if random.random() < 0.4 else otherwise

    turn = sometimes(np.linalg.qr(random.normal(size=(size, size)))[0], np.eye(size))
    bend = sometimes(0.3 * (size > 1), 0.0)
    units = sometimes(10.0 ** random.integers(-5, 6, size), np.ones(size))
    shift = sometimes(random.normal(size=size) * 10 ** random.uniform(-1, 2), np.zeros(size))
    stiffness = sometimes(10 ** random.uniform(-4, 0, size), np.ones(size))
    factor, offset = sometimes(10.0 ** random.integers(-11, 12), 1.0), sometimes(7.3, 0.0)
    plain = [f"(x{i + 1}/{units[i]:.17g}-({shift[i]:.17g}))" for i in range(size)]
    hidden = [
        "(" + "+".join(f"({c:.17g})*{x}" for c, x in zip(row, plain, strict=True) if c) + ")"
        for row in turn
    ]
    hidden[0] = f"({hidden[0]}+{bend}*{hidden[-1]}^2)" if bend else hidden[0]
    terms = zip(stiffness, profiles, hidden, strict=True)
    text = "+".join(f"{weight:.17g}*({one[0].format(u=u)})" for weight, one, u in terms)
    problem = build("formula", formula=f"{factor:.17g}*({text}+{offset})", variables=size)
    return Surface(profiles, stiffness, turn, bend, units, shift, problem)


def judged_ends(seed):
    """For each end on one surface: its verdict, the truth, whether that is false, and its place."""
    random = np.random.default_rng(seed)
    surface = draw_surface(random)
    problem, classifier = surface.problem, Classifier(surface.problem)
    for key, settings in RUNS:
        starts = (random.uniform(-2, 2, (8, problem.size)) + surface.shift) * surface.units
        settings = METHODS[key].defaults() | settings
        batch = Batch(problem, METHODS[key], settings, 0, starts, np.arange(8), threads=1)
        batch.start()
        batch.finish()
        ends = batch.results
        verdicts = classifier.classify(
            starts, ends.first_values, ends.ends, ends.values, ends.stops
        )
        for end, point, code in zip(ends.ends, verdicts.points, verdicts.kinds, strict=True):
            if not np.abs(end).max() < 1e50:
                continue
            kind = KINDS[code]
            if kind == "plateau":
                is_false = not surface.is_on_a_tail(point)
            elif kind in SHAPE_NAMES:
                # Stationary points are 1 apart or more, so within 0.5 it is the end's nearest.
                is_slanted = bool(surface.bend) or abs(surface.turn[0, 0]) != 1
                truths = {surface.truth(*at, is_slanted) for at in ((point, 0.1), (end, 0.5))}
                is_false = truths != {kind}
            else:
                is_false = kind in ("pole", "edge")
            # A run that was cut short is owed no verdict.
            due = None if settings["max_iterations"] else surface.truth(end, 1e-3)
            yield kind, due, is_false, (seed, key, surface.hidden(end))


def test_no_verdict_is_false_and_nearly_every_stationary_end_gets_one():
    ends = [end for seed in range(600) for end in judged_ends(seed)]
    assert [end for end in ends if end[2]] == []
    due = Counter(kind == truth for kind, truth, *_ in ends if truth in SHAPE_NAMES)
    assert due.total() >= 10_000
    assert due[True] >= 0.95 * due.total()
    assert {kind for kind, *_ in ends} >= SHAPE_NAMES.keys()
