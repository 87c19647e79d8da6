"""A network that learns a table.

Numbers are scaled to the training rows' mean and standard deviation, so F is in those units;
`assessment` gives results in the table's own. Anything that takes a pass over the rows waits until
it is needed, which is on a worker's thread.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr, tr_count
from core.compiled import Indices, Matrix
from core.datasets import roles, source
from core.datasets.builtin import EXAMPLES
from core.datasets.encoding import Feature, encode, labelled
from core.datasets.split import TRAINING, VALIDATION, bands_of, part_sizes, split_rows
from core.problems.network.network import (
    ERROR,
    MAX_LAYERS,
    Network,
    check_size,
    read_layers,
    read_transfer,
)
from core.problems.network.propagation import NetworkObjective
from core.settings.parameters import Choice, Number
from core.settings.toml_section import Section, quoted
from core.tables import Column

USUAL_HIDDEN = (10,)
USUAL_SPLIT = (0.7, 0.15, 0.15)
# Rows times input and output units.
MAX_NUMBERS = 25_000_000
MAX_CLASSES = 200
# Keys that spell out one particular network, and no longer hold once its columns or layers change.
SPELT_OUT = ("layers", "transfer", "weights", "free", "error")


class TableNetwork(Network):
    title = N_("Table")
    keys = (*SPELT_OUT[:4], *source.KEYS, *source.ROLE_KEYS, "split", "hidden")
    parameters = (
        Choice(
            "task", N_("Task"), "auto",
            options={"auto": N_("By the target"), "classification": N_("Classification"),
                     "regression": N_("Regression")},
            help=N_("A text target means classification, and a number regression. Choose "
                       "classification where the numbers only name classes."),
        ),
        Choice(
            "hidden_transfer", N_("Transfer function"), "tansig",
            options={name: name for name in ("tansig", "logsig", "relu", "purelin")},
            help=N_("Of the hidden layers. The last is linear, or softmax for classes."),
        ),
        Number(
            "weight_decay", N_("Weight decay"), 1e-4, low=0, high=1e6, log=True, first=1e-7,
            help=N_("Adds this times the sum of the squared weights to F, for a smoother fit."),
        ),
        Number(
            "patience", N_("Patience"), 20, low=0, high=1e9, whole=True, step=5,
            help=N_("Stop after this many iterations (or epochs) without a lower validation "
                       "error, and go back to the best weights. 0 turns it off."),
        ),
        replace(ERROR, default=None),
    )  # fmt: skip
    is_from_table = True

    def __init__(self, section: Section) -> None:
        if "example" in section:
            own = EXAMPLES[section.word("example", EXAMPLES)].defaults
            section = Section({**own, **section.values}, section.place, section.context)
        super().__init__(section)

    def _read_shape(self, section: Section) -> tuple[tuple[int, ...], tuple[str, ...]]:
        self.table, self.source = source.read_source(section)
        self.context = replace(section.context, folder=None, table=self.table)
        self._read_roles(section)
        self.rows: Indices = np.flatnonzero(
            ~np.any([column.missing for column in (*self.input_columns, *self.target_columns)], 0)
        )
        if len(self.rows) < 2:
            section.fail(tr("fewer than two rows have a value in every chosen column"))
        self._read_split(section)
        inputs = sum(len(column.labels) or 1 for column in self.input_columns)
        outputs = self._class_count(section) if self.classifies else len(self.target_columns)
        if len(self.rows) * (inputs + outputs) > MAX_NUMBERS:
            section.fail(
                tr("the limit is {most} numbers (rows × inputs and outputs); use fewer columns",
                   most=notation.count(MAX_NUMBERS))
            )  # fmt: skip
        layers = self._read_layers(section, inputs, outputs)
        hidden = (self.settings["hidden_transfer"],) * (len(layers) - 2)
        usual = (*hidden, "softmax" if self.classifies else "purelin")
        transfer = read_transfer(section, len(layers) - 1) if "transfer" in section else usual
        has_chances = self.classifies and transfer[-1] in ("softmax", "logsig")
        self.error = self.settings["error"] or ("cross-entropy" if has_chances else "mean")
        if self.error == "cross-entropy" and not has_chances:
            section.reject("error", tr("it needs classes, and softmax or logsig in the last layer"))
        self.decay = self.settings["weight_decay"]
        return layers, transfer

    def _read_roles(self, section: Section) -> None:
        table = self.table
        given = {
            key: source.read_columns(section, key, table)
            for key in source.ROLE_KEYS
            if key in section
        }
        self.target_columns = given.get("target_columns") or roles.usual_targets(table)
        self.input_columns = given.get("input_columns") or roles.usual_inputs(
            table, self.target_columns
        )
        if not self.input_columns:
            section.fail(tr("no column is left to be an input"))
        if both := [column for column in self.input_columns if column in self.target_columns]:
            section.fail(tr("{name} is both an input and a target", name=quoted(both[0].name)))
        has_text = not all(column.is_number for column in self.target_columns)
        if has_text and self.settings["task"] == "regression":
            section.reject("task", tr("a regression needs numbers in the target, which has text"))
        self.classifies = has_text or self.settings["task"] == "classification"
        if self.classifies and len(self.target_columns) > 1:
            section.fail(tr("a classification has one target column"))

    def _class_count(self, section: Section) -> int:
        (column,) = self.target_columns
        count = (
            len(column.labels)
            if column.numbers is None
            else len(np.unique(column.numbers[~column.missing]))
        )
        if not 2 <= count <= MAX_CLASSES:
            section.fail(
                " ".join([
                    tr_count("{name} has {count} value; a classification takes 2 to {most}.",
                             "{name} has {count} different values; a classification takes 2 to "
                             "{most}.", count,
                             name=quoted(column.name), count=count, most=MAX_CLASSES),
                    *self.table.remarks()[:2],
                ])
            )  # fmt: skip
        return count

    def _read_split(self, section: Section) -> None:
        self.split = (
            tuple(section.vector("split", 3).tolist()) if "split" in section else USUAL_SPLIT
        )
        if min(self.split) < 0 or self.split[0] <= 0 or abs(sum(self.split) - 1) > 1e-6:
            section.reject("split", tr("expected three shares that add up to 1, the first above 0"))
        self.part_sizes = part_sizes(len(self.rows), self.split)

    def _read_layers(self, section: Section, inputs: int, outputs: int) -> tuple[int, ...]:
        if "layers" in section:
            if "hidden" in section:
                section.reject("hidden", tr("give only one of {keys}", keys="layers, hidden"))
            layers = read_layers(section)
            if (layers[0], layers[-1]) != (inputs, outputs):
                section.reject(
                    "layers",
                    tr(
                        "these columns need [{inputs}, …, {outputs}]",
                        inputs=inputs,
                        outputs=outputs,
                    ),
                )
            return layers
        hidden = section.values.get("hidden", list(USUAL_HIDDEN))
        if not (
            isinstance(hidden, list)
            and len(hidden) <= MAX_LAYERS - 2
            and all(type(size) is int and size > 0 for size in hidden)
        ):
            section.reject(
                "hidden", tr("expected the hidden layers' sizes, such as [10] or [8, 8]")
            )
        return check_size(section, (inputs, *hidden, outputs))

    def _read_patterns(self, section: Section) -> int:
        self._check_weights(section, needed=self.size < len(self.all_names))
        return self.part_sizes[TRAINING]

    @property
    def choices(self) -> dict[str, Any]:
        return source.reading_keys(self.source, self.table) | {
            "target_columns": [column.name for column in self.target_columns],
            "input_columns": [column.name for column in self.input_columns],
            "task": "classification" if self.classifies else "regression",
            "split": list(self.split),
            "hidden": None if "layers" in self.source else list(self.layers[1:-1]),
        }

    def reshaped(self, **changes: Any) -> "TableNetwork":
        """An edit to its columns or layers, which drops what was spelt out for the old ones."""
        kept = {"hidden": list(self.layers[1:-1])} if "layers" in self.source else {}
        if "transfer" in self.source and len(self.transfer) > 1:
            kept |= {"hidden_transfer": self.transfer[0]}  # type: ignore[dict-item]
        return self.edited(**dict.fromkeys(SPELT_OUT) | kept | changes)

    def with_role(self, column: Column, as_target: bool, chosen: bool) -> "TableNetwork":
        """Make a column a target or an input, or stop it being one.

        A class stands alone as a target, so choosing one, or another beside it, replaces it.
        """
        inputs, targets = (
            {*columns} - {column} for columns in (self.input_columns, self.target_columns)
        )
        if chosen and as_target and (self.classifies or not column.is_number):
            inputs, targets = inputs | targets, set()
        (targets if as_target else inputs).update([column] * chosen)
        if not targets:
            raise InputError(tr("Choose the new target first; there must always be one."))
        names = ([c.name for c in self.table.columns if c in part] for part in (inputs, targets))
        keys = dict(zip(("input_columns", "target_columns"), names, strict=True))
        return self.reshaped(**keys, **({"task": None} if as_target else {}))

    def reseeded(self, seed: int) -> "TableNetwork":
        if seed == self.context.seed:
            return self
        return TableNetwork(Section(self.source, context=replace(self.context, seed=seed)))

    def _is_linear(self) -> bool:
        """Its Hessian would take a pass over the rows before anything could be shown."""
        return False

    @property
    def offers_residuals(self) -> bool:
        return self.has_residuals or self.settings["error"] is None

    @cached_property
    def least_squares(self) -> "TableNetwork":
        return self if self.has_residuals else self.edited(error="mean")

    @cached_property
    def parts(self) -> Indices:
        """The part that each of `rows` is in."""
        first = self.target_columns[0]
        if self.classifies:
            return split_rows(labelled(first)[1][self.rows], self.split, self.context.seed)
        assert first.numbers is not None
        return split_rows(bands_of(first.numbers[self.rows]), self.split, self.context.seed)

    @cached_property
    def features(self) -> tuple[list[Feature], list[Feature]]:
        """Of the inputs and of the targets, fitted on the training rows alone."""
        training = self.rows[self.parts == TRAINING]
        return (
            [
                Feature.fitted(column, training, not column.is_number)
                for column in self.input_columns
            ],
            [Feature.fitted(column, training, self.classifies) for column in self.target_columns],
        )

    def _coded(self, part: int) -> tuple[Matrix, Matrix]:
        rows = self.rows[self.parts == part]
        inputs, targets = (
            encode(features, columns).take(rows, axis=1)
            for features, columns in zip(
                self.features, (self.input_columns, self.target_columns), strict=True
            )
        )
        return inputs, targets

    @cached_property
    def _columns(self) -> tuple[Matrix, Matrix]:
        return self._coded(TRAINING)

    @cached_property
    def _validation_columns(self) -> tuple[Matrix, Matrix]:
        return self._coded(VALIDATION)

    @cached_property
    def inputs(self) -> Matrix:  # type: ignore[override]
        return self._columns[0].T

    @cached_property
    def targets(self) -> Matrix:
        return self._columns[1].T

    @property
    def validates(self) -> bool:
        return self.part_sizes[VALIDATION] > 0

    def validation(self) -> tuple[NetworkObjective, int]:
        objective = self._objective(*self._validation_columns)
        objective.decay = 0.0
        return objective, self.settings["patience"]

    def __getstate__(self) -> dict[str, Any]:
        """A helper process gets the table once, and codes it again."""
        derived = ("_columns", "_validation_columns", "inputs", "targets", "least_squares")
        return {key: value for key, value in vars(self).items() if key not in derived}
