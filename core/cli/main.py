"""The commands that need no display."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

import orjson

from core import VERSION
from core.base.blocks import Table
from core.base.errors import InputError
from core.base.files import protect, state_folder
from core.base.i18n import N_, set_language, system_language, tr, tr_lab
from core.base.streams import printing, tell
from core.cli import predict, table
from core.cli.table import print_columns
from core.datasets.network_shares import known_shares
from core.datasets.source import source_name
from core.export.folder import PICTURE_FORMATS, REPORT, plan_folder
from core.export.plan import carry_out
from core.lab import labfile
from core.lab.model import Lab
from core.lab.table_changes import change_notices
from core.settings.toml_section import quoted
from core.studies.lab_results import LabResults
from core.studies.study import studies_in
from core.tables.csvfile import Dialect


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
    run.add_argument("--out", metavar="DIR", type=Path, help=tr("write CSV files to this folder"))
    run.add_argument("--figures", metavar="png,svg,pdf", help=tr("write figures there too"))
    run.add_argument(
        "--decimal-comma", action="store_true", help=tr("write CSV files as 0,5;1,5 for Excel")
    )
    run.add_argument("--report", action="store_true", help=tr("write a PDF report there too"))
    run.add_argument("--json", action="store_true", help=tr("print JSON in place of the table"))
    run.set_defaults(action=_run)
    commands.add_parser("labs", help=tr("list the built-in labs")).set_defaults(action=_labs)
    # main.py sends this one to the window; it is here to be listed.
    commands.add_parser("self-test", help=tr("check this computer, through the real window"))
    table.add_parser(commands)
    predict.add_parser(commands)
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
    print_columns([[name, tr_lab(labfile.load(path).title)] for name, path in labs.items()])


def _run(options: argparse.Namespace) -> None:
    formats = options.figures.lower().replace(" ", "").split(",") if options.figures else []
    if unknown := [name for name in formats if name not in PICTURE_FORMATS]:
        expected = tr("expected one of {options}", options=", ".join(PICTURE_FORMATS))
        raise InputError(f"--figures {quoted(unknown[0])}: {expected}")
    if (formats or options.report) and options.out is None:
        option = "--figures" if formats else "--report"
        raise InputError(tr("{option} needs --out, the folder to write to", option=option))
    path = labfile.find_lab(options.lab)
    lab = labfile.load(path, known_shares(state_folder()))
    if lab.experiments:
        results = LabResults(lab)
        if options.out is not None:
            _write_files(results, path, options, formats)
        for remark in (*change_notices(lab), *_remarks(lab)):
            tell(remark)
        _print_results(results, options.json)
    if lab.set_aside:
        reasons = dict.fromkeys(waiting.reason for waiting in lab.set_aside)
        raise InputError(f"{path.name}: {' '.join(reasons)}")


def _remarks(lab: Lab) -> Iterable[str]:
    """Each once, though several experiments may share a table."""
    return dict.fromkeys(
        f"{source_name(experiment.problem.source)}: {remark}"
        for experiment in lab.experiments
        if experiment.problem.data
        for remark in experiment.problem.data.remarks()
    )


def _write_files(
    results: LabResults, lab_file: Path, options: argparse.Namespace, formats: list[str]
) -> None:
    dialect = Dialect.spreadsheet(",") if options.decimal_comma else Dialect()
    plan = plan_folder(options.out, results, dialect, formats)
    if options.report:
        # Matplotlib takes longer to import than most labs take to run.
        from core.export.report import write_report

        plan[options.out / REPORT] = partial(write_report, results)
    protect(results.lab.inputs(lab_file), plan)
    carry_out(plan)


def _print_results(results: LabResults, as_json: bool) -> None:
    experiments = results.lab.experiments
    if as_json:
        entries = [results.as_json(index) for index in range(len(experiments))]
        # orjson writes a number that is not finite as null.
        print(orjson.dumps({"experiments": entries}, option=orjson.OPT_SERIALIZE_NUMPY).decode())
        return
    for index, experiment in enumerate(experiments):
        printed = (study for study in studies_in(experiment) if study.is_printed)
        blocks = [block for study in printed for block in study.printed(results.of(study, index))]
        print(tr_lab(experiment.name))
        for block in blocks:
            if isinstance(block, Table):
                print_columns([block.headings, *block.rows])
            else:
                print(block.text)
        print()
