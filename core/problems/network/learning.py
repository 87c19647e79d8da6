"""Whether a network does better than its baseline by more than the luck of the test rows."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from core.base import notation
from core.base.i18n import N_
from core.compiled import Vector
from core.datasets.split import TEST, TRAINING, VALIDATION
from core.settings.toml_section import quoted
from core.tables import Note

if TYPE_CHECKING:
    from core.problems.network.metrics import Assessment

# One-sided: a network that learned nothing passes about once in 20.
_CHANCE, _DEVIATIONS = 0.05, 1.645
_MOST_EXACT, _MOST_NAMED = 500, 3


def shortfalls(assessment: Assessment) -> list[Note]:
    """A warning for each target that was not learned."""
    dataset, notes = assessment.dataset, []
    part = next(part for part in (TEST, VALIDATION, TRAINING) if dataset.part_sizes[part])
    groups = None if dataset.groups is None else dataset.groups[dataset.parts == part]
    beats = _is_more_often_right if dataset.classifies else _is_closer
    own_losses, plain_losses = assessment.losses(part)
    for k, target in enumerate(assessment.model.targets):
        own, plain = own_losses[:, k], plain_losses[:, k]
        is_better = own.mean() < plain.mean()
        scores = own.mean(), plain.mean()
        if groups is not None:
            # Equal rows are one trial, not several.
            trials = np.unique(groups, return_inverse=True)[1]
            own, plain = (np.bincount(trials, one) / np.bincount(trials) for one in (own, plain))
        # With no rows held back, there is no luck to allow for.
        is_sure = part == TRAINING or beats(own, plain)
        if dataset.series and is_sure:
            # A random walk that happens to keep its direction would pass the one test.
            is_sure = beats(*(losses[:, k] for losses in assessment.losses(TRAINING)))
        if is_better and is_sure:
            continue
        if dataset.classifies:
            score, baseline = (notation.percent(1 - loss) for loss in scores)
        else:
            score, baseline = (notation.number(math.sqrt(loss), 3) for loss in scores)
        message = _MESSAGES[dataset.task, bool(is_better)]
        name = quoted(target.name)
        notes.append(
            Note(message, name=name, score=score, baseline=baseline, rows=len(own)).warning()
        )
    return notes[:_MOST_NAMED]


def on_series(assessment: Assessment) -> list[Note]:
    """How much of a forecast is the network's own doing."""
    scores = [*assessment.metrics.values()][-1]
    if "without_network" not in scores:
        return []
    keys = "rmse", "without_network", "last_season"
    message = N_(
        "The RMSE is {rmse}. It is {without_network} with the usual season alone and no network, "
        "and {last_season} by repeating the last season."
    )
    return [Note(message, **{key: notation.number(scores[key], 3) for key in keys})]


_MESSAGES = {
    ("classification", False): N_(
        "Nothing was learned about {name}: an accuracy of {score} is no better than always naming "
        "the commonest class ({baseline})."
    ),
    ("classification", True): N_(
        "Nothing may have been learned about {name}: on so few held-back cases ({rows}), an "
        "accuracy of {score} could be luck, and no better than always naming the commonest class "
        "({baseline})."
    ),
    ("regression", False): N_(
        "Nothing was learned about {name}: an RMSE of {score} is no better than always predicting "
        "the training mean ({baseline})."
    ),
    ("regression", True): N_(
        "Nothing may have been learned about {name}: on so few held-back cases ({rows}), an RMSE "
        "of {score} could be luck, and no better than always predicting the training mean "
        "({baseline})."
    ),
    ("forecast", False): N_(
        "Nothing was learned about {name}: an RMSE of {score} is no better than repeating the last"
        " value ({baseline})."
    ),
    ("forecast", True): N_(
        "Nothing may have been learned about {name}: on so few held-back periods ({rows}), an RMSE"
        " of {score} could be luck, and no better than repeating the last value ({baseline})."
    ),
}


def _is_closer(own: Vector, plain: Vector) -> bool:
    """By a paired t-test of the errors' sizes; or by a ratio of squares that even a few rows
    rarely give by chance, as the logarithm of such a ratio has a deviation near 2/√n."""
    count, gains = len(own), np.sqrt(plain) - np.sqrt(own)
    if own.mean() < plain.mean() * math.exp(-2 * _DEVIATIONS / math.sqrt(count) - 2 / count):
        return True
    if count < 3:
        return False
    # The first term of Student's quantile beyond the normal one.
    needed = _DEVIATIONS + (_DEVIATIONS**3 + _DEVIATIONS) / (4 * (count - 2))
    return bool(gains.mean() > needed * gains.std(ddof=1) / math.sqrt(count))


def _is_more_often_right(own: Vector, plain: Vector) -> bool:
    """By McNemar's test of the rows on which they differ, or a binomial test of them all."""
    wins, losses = int((own < plain).sum()), int((own > plain).sum())
    right, usual = round(len(own) - own.sum()), max(1 - plain.mean(), 1 / (len(own) + 1))
    return _is_rare(wins, wins + losses, 0.5) or _is_rare(right, len(own), float(usual))


def _is_rare(hits: int, tries: int, chance: float) -> bool:
    """Whether luck seldom gives this many."""
    if tries > _MOST_EXACT:
        return hits - 0.5 > tries * chance + _DEVIATIONS * math.sqrt(tries * chance * (1 - chance))
    terms = (
        math.comb(tries, k) * chance**k * (1 - chance) ** (tries - k)
        for k in range(hits, tries + 1)
    )
    return sum(terms) < _CHANCE
