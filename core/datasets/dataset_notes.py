"""What a dataset says about its own choices, and how else they could be made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from core.base import notation
from core.base.i18n import N_
from core.datasets.giveaways import giveaways
from core.datasets.roles import Guess
from core.datasets.source import listed
from core.datasets.split import DEFAULT_SPLIT, TEST, TRAINING
from core.settings.toml_section import quoted
from core.tables import Column, Note
from core.tables.notes import Answer, answers, option

if TYPE_CHECKING:
    from core.datasets.dataset import Dataset

_MOST_TARGETS = 8


def _names(columns: Sequence[Column]) -> list[str]:
    return [column.name for column in columns]


def target_question(guess: Guess) -> Note:
    title = Note("{names}", names=listed(guess.targets))
    offered = [Answer(title, {"target_columns": _names(guess.targets)}, True)]
    for rival in guess.rivals:
        keys = {"target_columns": [rival.name], "input_columns": None, "task": None}
        offered.append(Answer(Note("{names}", names=listed([rival])), keys))
    note = Note(N_("The target was guessed: {names}. What should be predicted?"), **title.values)
    return note.asking(*offered)


def task_note(target: Column, are_classes: bool, is_sure: bool) -> Note:
    note = Note(
        N_("{name} has only {count} different values, so they were taken for classes.")
        if are_classes
        else N_("{name} has only {count} different values, but they were taken for amounts."),
        name=quoted(target.name),
        count=len(target.distinct),
    )
    titles = {"classification": N_("They are classes"), "regression": N_("They are amounts")}
    current, other = answers("task", "classification" if are_classes else "regression", titles)
    return note.offering(other) if is_sure else note.asking(current, other)


def one_hot_note(targets: Sequence[Column]) -> Note:
    note = Note(
        N_("Each row has a 1 in one of {names}, so they are one class."), names=listed(targets)
    )
    separate = Answer(Note(N_("Separate targets")), {"task": "regression"})
    return note.offering(*([separate] if all(column.is_number for column in targets) else []))


def on_rows(dataset: Dataset) -> Iterator[Note]:
    """Those that were left out, filled in, or held back."""
    equal, left_out = dataset.equal, dataset.table.rows - len(dataset.rows)
    if left_out:
        note = Note(N_("Rows left out for gaps: {count}."), count=notation.count(left_out))
        if dataset.incomplete and not dataset.fills_gaps:
            fill = Answer(Note(N_("Fill the gaps")), {"gaps": "fill"})
            (note.warning if 5 * dataset.incomplete > dataset.table.rows else note.offering)(fill)
        yield note
    if dataset.incomplete and dataset.fills_gaps:
        leave_out = Answer(Note(N_("Leave them out")), {"gaps": "leave-out"})
        enough_are_whole = len(dataset.rows) - dataset.incomplete > 1
        yield Note(
            N_("Rows whose gaps were filled with the training rows' mean or commonest label: "
               "{count}."),
            count=notation.count(dataset.incomplete),
        ).offering(*([leave_out] if enough_are_whole else []))  # fmt: skip
    # The built-in truth tables, which were not read from anywhere, need no warning.
    if equal.is_too_small and dataset.split[TRAINING] == 1 and dataset.table.reading:
        yield Note(
            N_("With only {count} different rows, all of them train and there is no test: the "
               "scores do not tell how it does on new cases."),
            count=equal.distinct,
        ).warning(Answer(Note(N_("Split anyway")), {"split": list(DEFAULT_SPLIT)},
                         option=option("split", "70/15/15")))  # fmt: skip
    elif not dataset.part_sizes[TEST]:
        yield Note(N_("There is no test: no rows are held back for one."))
    if equal.groups is None or dataset.part_sizes[TRAINING] == equal.rows:
        return
    counts = {"count": notation.count(equal.rows - equal.distinct), "distinct": equal.distinct}
    together = Answer(Note(N_("Keep them together")), {"equal_rows": "together"})
    if dataset.keeps_equal_rows:
        yield Note(
            N_("Rows that repeat another's inputs, and stay with it in the split: {count}."),
            **counts,
        ).offering(Answer(Note(N_("Split them freely")), {"equal_rows": "separate"}))
    elif equal.are_few:
        yield Note(
            N_("The inputs take only {distinct} combinations, so the test is on new measurements "
               "of those, not on new inputs."), **counts,
        ).offering(together)  # fmt: skip
    else:
        note = Note(
            N_("Rows that repeat another's inputs: {count}. They may fall on both sides of the "
               "split, which flatters the test."), **counts,
        )  # fmt: skip
        yield (note.warning if equal.distinct < 0.95 * equal.rows else note.offering)(together)


def on_columns(dataset: Dataset) -> Iterator[Note]:
    inputs, columns = dataset.input_columns, dataset.table.columns
    if dated := [column for column in inputs if column.times is not None and not column.is_number]:
        yield Note(N_("Read as time: {names}."), names=listed(dated))
    used = {*inputs, *dataset.chosen_targets}
    if unused := [column for column in columns if column not in used]:
        yield Note(N_("Not used: {names}."), names=listed(unused))


def on_giveaways(dataset: Dataset) -> Iterator[Note]:
    inputs, training = dataset.input_columns, dataset.rows[dataset.parts == TRAINING]
    if (groups := dataset.equal.groups) is not None and not dataset.equal.are_replicates:
        # Copies of a row are no further evidence.
        training = training[np.unique(groups[dataset.parts == TRAINING], return_index=True)[1]]
    for target in dataset.target_columns[:_MOST_TARGETS]:
        if found := giveaways(inputs, target, dataset.classifies, training):
            leave_out = Answer(
                Note(N_("Leave out {names}"), names=listed(found)),
                {
                    "input_columns": _names([one for one in inputs if one not in found]),
                    "target_columns": _names(dataset.chosen_targets),
                },
                option=" ".join(option("ignore", column.name) for column in found),
            )
            yield Note(
                N_("The target {name} is given away by {names}. If that would not be known for a "
                   "new case, the scores are too good to be true."),
                name=quoted(target.name), names=listed(found),
            ).warning(leave_out)  # fmt: skip
