"""A trained network with its coding: all that is needed to apply it to a new table."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from core.base import notation
from core.base.errors import InputError, cannot_read
from core.base.files import decode, replacing
from core.base.i18n import tr
from core.compiled import Matrix, Vector
from core.datasets.encoding import Feature
from core.datasets.source import column_named
from core.problems import Problem
from core.problems.network.network import Network, read_layers, read_network, read_transfer
from core.settings.parameters import Number
from core.settings.toml_section import Section, quoted
from core.tables import Column, Table

FORMAT = 1
SUFFIX = ".json"
MAX_BYTES = 16 * 2**20
_NUMBERS_PER_CHUNK = 200_000
_CENTRE = Number("centre", "", 0.0, help="")
_SPREAD = Number("spread", "", 1.0, low=0, low_excluded=True, help="")


@dataclass(frozen=True, eq=False)
class Model:
    # With every weight free.
    network: Network
    weights: Vector
    inputs: list[Feature]
    targets: list[Feature]
    # Every column of the table that it learned from, and whether that had a header.
    columns: list[str]
    has_names: bool

    @staticmethod
    def of(problem: Problem, x: Any) -> "Model":
        """For a problem that has a dataset."""
        network, dataset = problem.network, problem.dataset
        assert network and dataset
        weights, table = network.all_weights(x), dataset.table
        return Model(
            Network(
                network.layout, network.transfer, np.arange(len(weights), dtype=np.int64), None
            ),
            weights,
            *dataset.features,
            [column.name for column in table.columns],
            table.reading.get("header") != "no",
        )

    @property
    def classifies(self) -> bool:
        return bool(self.targets[0].labels)

    def outputs(self, columns: list[Column]) -> Matrix:
        """A row per row: the targets in their own units, or each class's score. NaN for a row
        with a gap or an unknown label."""
        return np.vstack([outputs for _, outputs in self.chunks(columns)])

    def chunks(self, columns: list[Column], beside: int = 0) -> Iterator[tuple[slice, Matrix]]:
        """`outputs` for some rows at a time, leaving room for this many more cells in each.

        With a unit for every label, all the rows at once could fill the memory.
        """
        values = list(map(Feature.values, self.inputs, columns))
        layers = self.network.layers
        step = max(128, _NUMBERS_PER_CHUNK // (layers[0] + layers[-1] + beside))
        for start in range(0, len(values[0]), step):
            rows = slice(start, start + step)
            coded = np.vstack(list(map(Feature.units, self.inputs, (v[rows] for v in values))))
            outputs = self.network.response(self.weights, coded.T)
            outputs[np.isnan(coded).any(axis=0)] = np.nan
            if not self.classifies:
                with np.errstate(all="ignore"):
                    for k, target in enumerate(self.targets):
                        outputs[:, k] = target.unscaled(outputs[:, k])
            yield rows, outputs

    def remarks_on(self, table: Table) -> list[str]:
        """What will go without a prediction. Raises InputError if the table does not suit it."""
        columns, unanswered = self.columns_in(table), np.zeros(table.rows, bool)
        as_labels = set()
        for feature, column in zip(self.inputs, columns, strict=True):
            unanswered |= np.isnan(feature.values(column))
            if feature.labels and column.is_number:
                as_labels.add(quoted(column.name))
        # What the reader made of their numbers does not matter.
        remarks = [note() for note in table.notes if note.values.get("name") not in as_labels]
        if unanswered.any():
            remarks.append(
                tr("Rows with a gap or an unknown label, which get no prediction: {count}.",
                   count=notation.count(int(unanswered.sum())))
            )  # fmt: skip
        return remarks

    def numbers_in(self, table: Table) -> list[Column]:
        """The columns that it reads as numbers, and any that its predictions are compared with."""
        inputs = zip(self.inputs, self.columns_in(table), strict=True)
        names = [column.name for column in table.columns]
        if not self._goes_by_name(table) and len(names) == len(self.columns):
            names = self.columns
        targets = {target.name.casefold() for target in self.targets}
        named = zip(names, table.columns, strict=True)
        return [
            *(column for feature, column in inputs if not feature.labels),
            *(column for name, column in named if name.casefold() in targets),
        ]

    def _goes_by_name(self, table: Table) -> bool:
        return self.has_names and table.reading.get("header") != "no"

    def columns_in(self, table: Table) -> list[Column]:
        """Its inputs among a table's columns: by name, or where either has no names, by place."""
        names = [feature.name for feature in self.inputs]
        if self._goes_by_name(table):
            return [column_named(table, name) for name in names]
        targets = {feature.name for feature in self.targets}
        layouts = (self.columns, [name for name in self.columns if name not in targets], names)
        for layout in layouts:
            if len(layout) == len(table.columns):
                return [table.columns[layout.index(name)] for name in names]
        raise InputError(
            tr("With no column names to go by, the table needs the original's {whole} columns, or "
               "those without the target, or just the inputs ({inputs}); it has {count}.",
               whole=len(self.columns), inputs=len(names), count=len(table.columns))
        )  # fmt: skip


def _read_network(section: Section) -> Network:
    shape = Section({key: section.required(key) for key in ("layers", "transfer", "weights")})
    layers = read_layers(shape)
    return read_network(shape, layers, read_transfer(shape, len(layers) - 1))


def save_model(model: Model, path: Path) -> None:
    keys = {
        "ladera_model": FORMAT,
        "layers": model.network.layers,
        "transfer": model.network.transfer,
        "inputs": list(map(asdict, model.inputs)),
        "targets": list(map(asdict, model.targets)),
        "columns": model.columns,
        "has_names": model.has_names,
        "weights": model.weights.tolist(),
    }
    with replacing(path) as file:
        file.write(orjson.dumps(keys, option=orjson.OPT_INDENT_2))


def load_model(path: Path) -> Model:
    try:
        with path.open("rb") as file:
            keys = orjson.loads(decode(file.read(MAX_BYTES)) or "")
    except OSError as error:
        raise cannot_read(error) from error
    except orjson.JSONDecodeError:
        keys = None
    if not isinstance(keys, dict) or "ladera_model" not in keys:
        raise InputError(tr("{name} is not a network saved by Ladera.", name=path.name))
    section = Section(keys, path.name)
    if keys["ladera_model"] != FORMAT:
        section.reject("ladera_model", tr("this network needs a newer Ladera"))
    for key in ("layers", "transfer"):
        if not isinstance(section.required(key), list) or not keys[key]:
            section.reject(key, tr("expected a list"))
    try:
        network = _read_network(section)
    except InputError as error:
        section.fail(str(error))
    inputs, targets = (
        list(map(_feature, section.tables(key, 5000))) for key in ("inputs", "targets")
    )
    widths = tuple(sum(feature.width for feature in side) for side in (inputs, targets))
    is_mixed = len(targets) > 1 and any(target.labels for target in targets)
    if widths != (network.layers[0], network.layers[-1]) or is_mixed:
        section.reject("layers", tr("they do not fit the columns"))
    columns = section.required("columns")
    if not isinstance(columns, list) or any(one.name not in columns for one in inputs):
        section.reject("columns", tr("they do not fit the columns"))
    if len({one.name for one in (*inputs, *targets)}) < len(inputs) + len(targets):
        section.fail(tr("a name appears twice"))
    return Model(
        network,
        network.start(0),
        inputs,
        targets,
        list(map(str, columns)),
        section.flag("has_names", True),
    )


def _feature(section: Section) -> Feature:
    labels, spellings = _texts(section, "labels"), _texts(section, "spellings")
    if spellings and (len(spellings) != len(labels) or None in map(notation.parse_number, labels)):
        section.reject("spellings", tr("they do not fit the columns"))
    name = section.text("name", longest=10**6)
    return Feature(name, labels, section.setting(_CENTRE), section.setting(_SPREAD), spellings)


def _texts(section: Section, key: str) -> tuple[str, ...]:
    texts = section.values.get(key, [])
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        section.reject(key, tr("expected a list of names in quotes"))
    return tuple(texts)
