"""The command that writes a saved network as a Python or MATLAB function."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from core.base.files import protect
from core.base.i18n import tr
from core.export.plan import carry_out
from core.problems.network.saved_model import load_model
from core.studies.training.functions import language_of, write_function


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser(
        "export", help=tr("write a saved network as a Python or MATLAB function")
    )
    parser.add_argument("model", metavar="MODEL", type=Path, help=tr("a saved network"))
    parser.add_argument(
        "--out", metavar="FILE", type=Path, required=True,
        help=tr("a .py file for Python, or a .m file for MATLAB and Octave"),
    )  # fmt: skip
    parser.set_defaults(action=_export)


def _export(options: argparse.Namespace) -> None:
    language_of(options.out)
    model = load_model(options.model)
    protect([options.model], [options.out])
    carry_out({options.out: partial(write_function, model)})
