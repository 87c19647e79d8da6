"""The commands that need no display."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from core import VERSION
from core.base.errors import InputError
from core.base.files import state_folder
from core.base.i18n import N_, set_language, system_language, tr, tr_lab
from core.base.streams import printing, tell
from core.cli import assign, export, mark, predict, table, train
from core.cli.running import add_output_options, figure_formats, open_lab, run_lab
from core.cli.table import print_columns
from core.datasets.network_shares import known_shares
from core.lab import labfile
from core.lab.lab_folder import read_placed
from core.lab.variants import with_student
from core.tables.notes import as_keys


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}")


# Those of argparse's own messages that a user meets.
_ARGPARSE_MESSAGES = (
    N_("usage: "),
    N_("positional arguments"),
    N_("options"),
    N_("show this help message and exit"),
    N_("the following arguments are required: %s"),
    N_("unrecognized arguments: %s"),
    N_("expected one argument"),
    N_("argument %(argument_name)s: %(message)s"),
    N_("invalid choice: %(value)r (choose from %(choices)s)"),
)


def _parser() -> argparse.ArgumentParser:
    # argparse looks its messages up through this name.
    vars(argparse)["_"] = tr
    parser = _Parser(
        prog="ladera", description=tr("With no arguments, or with a lab file, it opens the window.")
    )
    parser.add_argument(
        "--version",
        action="version",
        version=f"Ladera {VERSION}",
        help=tr("show the version and exit"),
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser("run", help=tr("run a lab and print a summary"))
    run.add_argument("lab", metavar="LAB", help=tr("a lab file, or a built-in lab's name"))
    run.add_argument("--student", metavar="ID", help=tr("run the variant of this student's id"))
    add_output_options(run)
    run.set_defaults(action=_run)
    commands.add_parser("labs", help=tr("list the built-in labs")).set_defaults(action=_labs)
    # main.py sends this one to the window; it is here to be listed.
    commands.add_parser("self-test", help=tr("check this computer, through the real window"))
    table.add_parser(commands)
    train.add_parser(commands)
    predict.add_parser(commands)
    export.add_parser(commands)
    assign.add_parser(commands)
    mark.add_parser(commands)
    return parser


def main(arguments: Sequence[str]) -> int:
    set_language(system_language())
    try:
        with printing(sys.stdout):
            options = _parser().parse_args(arguments)
            options.action(options)
    except InputError as error:
        tell(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _labs(options: argparse.Namespace) -> None:
    labs = labfile.builtin_labs()
    rows = [[name, tr_lab(labfile.load(path).title)] for name, path in labs.items()]
    for lab in read_placed(known_shares(state_folder())):
        why = tr("Cannot be opened: {reason}", reason=lab.reason)
        rows.append([lab.name, why if lab.reason else lab.title])
    print_columns(rows)


def _run(options: argparse.Namespace) -> None:
    figure_formats(options)
    path, lab = open_lab(options.lab)
    if options.student is not None:
        lab = with_student(lab, options.student)
    if lab.experiments:
        run_lab(lab, path, options, as_keys)
    if lab.set_aside:
        reasons = dict.fromkeys(waiting.reason for waiting in lab.set_aside)
        raise InputError(f"{path.name}: {' '.join(reasons)}")
