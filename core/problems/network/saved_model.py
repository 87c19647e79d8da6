"""A trained network with its coding: all that is needed to apply it to a new table."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from core.base import notation
from core.base.errors import InputError, cannot_read
from core.base.files import decode, write_bytes
from core.base.i18n import N_, tr
from core.compiled import Matrix, Vector
from core.datasets.encoding import Feature
from core.datasets.preparing import order_note
from core.datasets.series.forecaster import Forecast, Forecaster, read_forecaster
from core.datasets.source import column_named
from core.problems import Problem
from core.problems.network.network import Network, read_layers, read_network, read_transfer
from core.settings.parameters import Number, is_number
from core.settings.toml_section import Section, quoted
from core.tables import Column, Note, Table, read_table
from core.tables.dates import ORDERS, dates_in
from core.tables.notes import Answer
from core.tables.options import STACK

# A release that knows only the first would take a series' changes for its values.
FORMAT, SERIES_FORMAT = 1, 2
SUFFIX = ".json"
MAX_BYTES = 16 * 2**20
# The columns of predictions that mark rows.
OUTSIDE, FILLED = "outside_range", "filled"
_COUNTED = {
    OUTSIDE: N_("Rows outside the training range, where a prediction is only a guess: {count}. "
                "The column {column} marks them."),
    FILLED: N_("Rows whose gaps were filled from the training rows: {count}. The column {column} "
               "marks them."),
    "": N_("Rows with a gap or an unknown label, which get no prediction: {count}."),
}  # fmt: skip
_NUMBERS_PER_CHUNK = 200_000
# In deviations of the training rows.
_UNFAMILIAR = 6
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
    is_transposed: bool = False
    # With it, the inputs and the targets are a series' departures, not a table's columns.
    series: Forecaster | None = None

    @staticmethod
    def of(problem: Problem, x: Any, with_band: bool = True) -> "Model":
        """For a problem that has a dataset. A series' band takes many forecasts to measure."""
        network, dataset = problem.network, problem.dataset
        assert network and dataset
        weights, table = network.all_weights(x), dataset.table
        model = Model(
            Network(
                network.layout, network.transfer, np.arange(len(weights), dtype=np.int64), None
            ),
            weights,
            *dataset.features,
            [column.name for column in table.columns],
            table.reading.get("header") != "no",
            table.reading.get("transpose") == "yes",
        )
        if not (series := dataset.series):
            return model
        plain = Forecaster.of(series)
        return replace(model, series=plain.with_band(series, model.respond) if with_band else plain)

    def respond(self, inputs: Matrix) -> Matrix:
        """Where all are numbers: a row of targets for each row of inputs, neither scaled."""
        scaled = np.column_stack(list(map(Feature.scaled, self.inputs, inputs.T)))
        outputs = self.network.response(self.weights, scaled)
        return np.column_stack(list(map(Feature.unscaled, self.targets, outputs.T)))

    def unfamiliar(self, z: Matrix) -> list[str]:
        """For a series' past: the inputs of the next step that are far from any in training."""
        assert self.series
        lagging = self.series.lagging
        values = lagging.departures(z, len(z) - np.array(lagging.lags)).T.ravel()
        pairs = zip(self.inputs, values, strict=True)
        return [
            one.name for one, value in pairs if abs(value - one.centre) > _UNFAMILIAR * one.spread
        ]

    def forecast_from(self, table: Table) -> tuple[Forecast, list[Note]]:
        """The periods after a table of recent values."""
        assert self.series
        past, notes = self.series.read(table, self.columns, self.has_names)
        z = self.series.lagging.filled(past.values)
        if self.unfamiliar(z):
            notes.append(
                Note(N_("The latest values are unlike any in training, so the forecast is only a "
                        "guess."))
            )  # fmt: skip
        return self.series.forecast(self.respond, past, z), notes

    @property
    def classifies(self) -> bool:
        return bool(self.targets[0].labels)

    @property
    def class_names(self) -> tuple[str, ...]:
        """As the training table spelt them."""
        return self.targets[0].spellings or self.targets[0].labels

    def outputs(self, columns: list[Column]) -> Matrix:
        """A row per row: the targets in their own units, or each class's score. NaN for a row
        with an unknown label, or with gaps that cannot be filled."""
        return np.vstack([outputs for _, outputs in self.chunks(columns)])

    def chunks(self, columns: list[Column], beside: int = 0) -> Iterator[tuple[slice, Matrix]]:
        """`outputs` for some rows at a time, leaving room for this many more cells in each.

        With a unit for every label, all the rows at once could fill the memory.
        """
        values = self._values(columns)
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

    def _values(self, columns: list[Column]) -> list[Vector]:
        """Gaps are filled, but not where they are all that a row has."""
        is_empty = np.all(list(map(Feature.gaps, self.inputs, columns)), axis=0)
        values = map(Feature.values, self.inputs, columns)
        return [np.where(is_empty, np.nan, one) for one in values]

    def marks(self, columns: list[Column]) -> dict[str, Any]:
        """For each input and row: whether it is outside the training range, and whether it was
        filled in. A network saved by the first release knows neither."""
        pairs, marks = list(zip(self.inputs, columns, strict=True)), {}
        if any(one.span for one in self.inputs):
            marks[OUTSIDE] = np.array([one.outside(column) for one, column in pairs])
        if any(one.fill is not None for one in self.inputs):
            gaps = np.array([one.gaps(column) for one, column in pairs])
            marks[FILLED] = gaps & ~gaps.all(axis=0)
        return marks

    def remarks_on(self, table: Table, how: Callable[[Answer], str] | None = None) -> list[str]:
        """Which predictions are doubtful or missing. Raises InputError if the table does not suit
        it."""
        if self.series:
            return [note.spelt(how) for note in self.forecast_from(table)[1]]
        columns = self.columns_in(table)
        pairs = zip(self.inputs, columns, strict=True)
        as_labels = {
            quoted(column.name) for one, column in pairs if one.labels and column.is_number
        }
        # What the reader made of their numbers does not matter.
        notes = [note for note in table.notes if note.values.get("name") not in as_labels]
        for one, column in zip(self.inputs, columns, strict=True):
            if one.date_order and (dates := dates_in(column)) and dates.is_doubtful:
                notes.append(order_note(column, dates, one.date_order))
        counts = {key: marked.any(axis=0) for key, marked in self.marks(columns).items()}
        counts[""] = np.isnan(self._values(columns)).any(axis=0)
        notes += [
            Note(_COUNTED[key], count=notation.count(int(rows.sum())), column=key)
            for key, rows in counts.items()
            if rows.any()
        ]
        return [note.spelt(how) for note in notes]

    def numbers_in(self, table: Table) -> list[Column]:
        """The columns that it reads as numbers, and any that its predictions are compared with."""
        inputs = zip(self.inputs, self.columns_in(table), strict=True)
        names = [column.name for column in table.columns]
        if not self._goes_by_name(table) and len(names) == len(self.columns):
            names = self.columns
        targets = {name.casefold() for one in self.targets for name in (one.name, one.heading)}
        named = zip(names, table.columns, strict=True)
        return [
            *(column for feature, column in inputs if not (feature.labels or feature.date_order)),
            *(column for name, column in named if name.casefold() in targets),
        ]

    def _goes_by_name(self, table: Table) -> bool:
        return self.has_names and table.reading.get("header") != "no"

    def _has_its_names(self, table: Table) -> bool:
        """As when its columns were given names in Ladera, and the new table's header has those."""
        present = {column.name.casefold() for column in table.columns}
        return all(one.heading and one.name.casefold() in present for one in self.inputs)

    def _by_name(self, table: Table) -> list[Column]:
        """A table may have the names of the file that was learned from, or those given since."""
        is_renamed = any(column.heading for column in table.columns)
        with suppress(InputError):
            return [
                column_named(table, one.name if is_renamed else one.heading or one.name)
                for one in self.inputs
            ]
        present = {column.name.casefold() for column in table.columns}
        return [
            column_named(table, one.heading if one.heading.casefold() in present else one.name)
            for one in self.inputs
        ]

    def headings_of(self, table: Table) -> list[str]:
        """Its columns' names, with the network's own for inputs that have none."""
        own = {} if table.reading.get("header") != "no" else self._names_in(table)
        return [own.get(column, column.name) for column in table.columns]

    def _names_in(self, table: Table) -> dict[Column, str]:
        pairs = zip(self.columns_in(table), self.inputs, strict=True)
        return {column: one.name for column, one in pairs if self.has_names or one.heading}

    def read(self, path: Path, options: Mapping[str, str]) -> Table:
        """A table to predict for: transposed if the one it learned from was, and that fits."""
        if self.series:
            with suppress(InputError):
                return read_table(path, {"transpose": STACK, **options})
        if self.is_transposed:
            with suppress(InputError):
                table = read_table(path, {"transpose": "yes", **options})
                self.forecast_from(table) if self.series else self.columns_in(table)
                return table
        return read_table(path, {"transpose": "no", **options})

    def columns_in(self, table: Table) -> list[Column]:
        """Its inputs among a table's columns: by name, or where either has no names, by place."""
        names = [feature.name for feature in self.inputs]
        if self._goes_by_name(table) or self._has_its_names(table):
            return self._by_name(table)
        # One-hot columns are the labels of one target.
        targets = {feature.name for feature in self.targets}
        targets = targets if targets <= set(self.columns) else set(self.targets[0].labels)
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
        "ladera_model": SERIES_FORMAT if model.series else FORMAT,
        "layers": model.network.layers,
        "transfer": model.network.transfer,
        "inputs": list(map(asdict, model.inputs)),
        "targets": list(map(asdict, model.targets)),
        "columns": model.columns,
        "has_names": model.has_names,
        "transposed": model.is_transposed,
        "weights": model.weights.tolist(),
    } | ({"series": model.series.keys()} if model.series else {})
    write_bytes(orjson.dumps(keys, option=orjson.OPT_INDENT_2), path)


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
    if keys["ladera_model"] != (SERIES_FORMAT if "series" in keys else FORMAT):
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
    series = _read_series(section.table("series"), inputs, targets) if "series" in keys else None
    read = series.sources if series else inputs
    if not isinstance(columns, list) or any(one.name not in columns for one in read):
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
        section.flag("transposed", False),
        series,
    )


def _read_series(section: Section, inputs: list[Feature], targets: list[Feature]) -> Forecaster:
    sources, times = (
        list(map(_feature, section.tables(key, 5000))) for key in ("sources", "time_columns")
    )
    series = read_forecaster(section, sources, times)
    widths = len(series.lagging.lags) * len(sources), series.lagging.targets
    if widths != (len(inputs), len(targets)) or any(one.labels for one in (*inputs, *targets)):
        section.fail(tr("they do not fit the columns"))
    return series


def _feature(section: Section) -> Feature:
    labels, spellings = _texts(section, "labels"), _texts(section, "spellings")
    if spellings and (len(spellings) != len(labels) or None in map(notation.parse_number, labels)):
        section.reject("spellings", tr("they do not fit the columns"))
    name = section.text("name", longest=10**6)
    fill, span = section.values.get("fill"), _numbers(section, "span")
    if fill is not None and not (is_number(fill) and (not labels or fill in range(len(labels)))):
        section.reject("fill", tr("they do not fit the columns"))
    if span and (labels or len(span) != 2):
        section.reject("span", tr("they do not fit the columns"))
    return Feature(
        name,
        labels,
        section.setting(_CENTRE),
        section.setting(_SPREAD),
        spellings,
        section.text("heading", longest=10**6),
        section.word("date_order", ORDERS) if section.values.get("date_order") else "",
        _numbers(section, "gap_values"),
        fill,
        span,
    )


def _numbers(section: Section, key: str) -> tuple[float, ...]:
    numbers = section.values.get(key, [])
    count = len(numbers) if isinstance(numbers, list) else 1
    return tuple(section.vector(key, count).tolist()) if count else ()


def _texts(section: Section, key: str) -> tuple[str, ...]:
    texts = section.values.get(key, [])
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        section.reject(key, tr("expected a list of names in quotes"))
    return tuple(texts)
