"""The command that applies a saved network to a table."""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from core.base.errors import InputError
from core.base.files import protect
from core.base.i18n import tr
from core.base.streams import tell
from core.cli.table import add_reading_options, reading_options
from core.datasets.series.settings import HORIZON
from core.export.plan import carry_out
from core.problems.network.saved_model import load_model
from core.settings.toml_section import Section
from core.studies.training.files import prediction_lines, write_predictions
from core.tables.csvfile import Dialect
from core.tables.notes import as_options


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser("predict", help=tr("apply a saved network to a table"))
    parser.add_argument("model", metavar="MODEL", type=Path, help=tr("a saved network"))
    add_reading_options(parser)
    parser.add_argument("--out", metavar="FILE", type=Path, help=tr("write the CSV to this file"))
    parser.add_argument(
        "--decimal-comma", action="store_true", help=tr("write CSV files as 0,5;1,5 for Excel")
    )
    parser.add_argument("--horizon", metavar="N", type=int, help=tr(HORIZON.help))
    parser.set_defaults(action=_predict)


def _predict(options: argparse.Namespace) -> None:
    model = load_model(options.model)
    if options.horizon is not None:
        if not model.series:
            raise InputError(tr("--horizon is for a network that forecasts a time series."))
        horizon = Section({HORIZON.key: options.horizon}).setting(HORIZON)
        model = replace(model, series=replace(model.series, horizon=horizon))
    table = model.read(options.file, reading_options(options))
    dialect = Dialect.spreadsheet(",") if options.decimal_comma else Dialect()
    remarks = model.remarks_on(table, as_options)
    if options.out:
        protect([options.model, options.file], [options.out])
        carry_out({options.out: partial(write_predictions, model, table, dialect)})
    for remark in remarks:
        tell(remark)
    if not options.out:
        sys.stdout.buffer.writelines(prediction_lines(model, table, dialect))
