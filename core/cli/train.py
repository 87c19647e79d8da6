"""The command that does what opening a table in Your data does."""

import argparse
import re
from typing import Any

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.cli.running import add_output_options, figure_formats, run_lab
from core.cli.table import add_reading_options, reading_options
from core.datasets import dataset
from core.datasets.series import settings as series
from core.datasets.source import column_named, read_source
from core.lab.model import SEED, Lab
from core.lab.table_edits import table_experiment
from core.problems import read_problem
from core.problems.network import on_table
from core.settings.toml_section import Context, Section, quoted
from core.tables import Table
from core.tables.notes import as_options

_CHOICES = (
    on_table.TASK,
    *dataset.PARAMETERS,
    series.DIFFERENCES,
    series.LOGARITHM,
    series.MISSING,
    series.REPEATS,
)
_NUMBERS = (series.HORIZON, series.SEASON, series.SEASONS)


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser("train", help=tr("train a network on a table"))
    for name, metavar, text in (
        ("target", "NAME", tr("a column to predict, by name or by number from 1")),
        ("input", "NAME", tr("a column to predict from; by default, all that are of use")),
        ("ignore", "NAME", tr("a column to leave out")),
        ("time", "NAME", tr("the column that tells a series' time")),
        ("rename", "OLD=NEW", tr("give a column another name")),
        ("gap-value", "[NAME=]N|none", tr("a number that marks a gap, such as -999")),
    ):
        parser.add_argument(f"--{name}", metavar=metavar, action="append", default=[], help=text)
    for choice in _CHOICES:
        name = choice.key.replace("_", "-")
        parser.add_argument(f"--{name}", metavar="|".join(choice.options), help=tr(choice.help))
    parser.add_argument(
        "--lags",
        metavar="N|1,2,12",
        help=tr("forecast from so many earlier periods, or from these"),
    )
    for number in _NUMBERS:
        parser.add_argument(f"--{number.key.replace('_', '-')}", metavar="N", help=tr(number.help))
    parser.add_argument(
        "--split", metavar="70/15/15", help=tr("the shares for training, validation and test")
    )
    parser.add_argument("--seed", metavar="N", default="0", help=tr(SEED.help))
    add_reading_options(parser)
    add_output_options(parser)
    parser.set_defaults(action=_train)


def _train(options: argparse.Namespace) -> None:
    figure_formats(options)
    given = int(options.seed) if re.fullmatch(r"\d{1,30}", options.seed) else options.seed
    seed = Section({SEED.key: given}).setting(SEED)
    reading = {"kind": "network", "table": str(options.file), **reading_options(options)}
    table, keys = read_source(Section(reading))
    try:
        keys |= _stated(options, table)
        problem = read_problem(Section(keys, context=Context(seed=seed, table=table)))
        if options.ignore:
            assert problem.dataset
            shown = problem.dataset.table
            ignored = [column_named(shown, _column(name, shown)) for name in options.ignore]
            kept = [one.name for one in problem.dataset.chosen_inputs if one not in ignored]
            if not (kept or problem.dataset.series):
                raise InputError(tr("no column is left to be an input"))
            if set(ignored) & set(problem.dataset.chosen_targets):
                raise InputError(tr("--ignore names the target; choose another with --target"))
            targets = [one.name for one in problem.dataset.chosen_targets]
            task = {"task": series.TASK} if problem.dataset.series else {}
            problem = problem.edited(input_columns=kept, target_columns=targets, **task)
    except InputError as error:
        message, name = str(error), f"{options.file.name}: "
        raise InputError(name + message.removeprefix(name)) from error
    run_lab(Lab(seed=seed, experiments=(table_experiment(problem),)), None, options, as_options)


def _stated(options: argparse.Namespace, table: Table) -> dict[str, Any]:
    """The lab's keys for those options that were given."""
    keys: dict[str, Any] = {choice.key: getattr(options, choice.key) for choice in _CHOICES}
    keys["target_columns"] = [_column(name, table) for name in options.target] or None
    keys["input_columns"] = [_column(name, table) for name in options.input] or None
    keys["time_columns"] = [_column(name, table) for name in options.time] or None
    keys["lags"] = series.typed_lags(options.lags or "")
    for key in (number.key for number in _NUMBERS):
        if (text := getattr(options, key)) is not None:
            keys[key] = _number(f"--{key.replace('_', '-')}", text)
    pairs = (text.partition("=") for text in options.rename)
    keys["rename"] = [[_column(old, table), new] for old, _, new in pairs] or None
    if options.gap_value:
        parts = (text.rpartition("=") for text in options.gap_value if text != "none")
        keys["gap_values"] = [
            [_column(name, table), _number("--gap-value", value)]
            if name
            else _number("--gap-value", value)
            for name, _, value in parts
        ]
    if options.split:
        shares = [_number("--split", text) for text in options.split.split("/")]
        keys["split"] = [share / 100 for share in shares] if sum(shares) > 2 else shares
    return {key: value for key, value in keys.items() if value is not None}


def _column(name: str, table: Table) -> str | int:
    """A column may be named 2020, so names come before places."""
    is_place = re.fullmatch(r"\d{1,9}", name) and all(one.name != name for one in table.columns)
    return int(name) if is_place else name


def _number(option: str, text: str) -> float:
    if (value := notation.parse_number(text)) is None:
        raise InputError(f"{option} {quoted(text)}: {tr('expected a number')}")
    return value
