"""The commands that need no display."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import orjson

from core import VERSION, labfile, table_command
from core.comparison import comparison
from core.errors import InputError
from core.export.csvfile import Dialect
from core.export.folder import PICTURE_FORMATS, carry_out, plan_folder
from core.i18n import set_language, system_language, tr, tr_lab
from core.results import Solution, Workbook
from core.section import quoted


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="ladera", description=tr("With no arguments, or with a lab file, it opens the window.")
    )
    parser.add_argument("--version", action="version", version=f"Ladera {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser("run", help=tr("run a lab and print a summary"))
    run.add_argument("lab", metavar="LAB", help=tr("a lab file, or a built-in lab's name"))
    run.add_argument("--out", metavar="DIR", type=Path, help=tr("write CSV files to this folder"))
    run.add_argument("--figures", metavar="png,svg,pdf", help=tr("write figures there too"))
    run.add_argument(
        "--decimal-comma", action="store_true", help=tr("write CSV files as 0,5;1,5 for Excel")
    )
    run.add_argument("--json", action="store_true", help=tr("print JSON in place of the table"))
    run.set_defaults(action=_run)
    commands.add_parser("labs", help=tr("list the built-in labs")).set_defaults(action=_labs)
    table_command.add_parser(commands)
    return parser


def main(arguments: Sequence[str]) -> int:
    set_language(system_language())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        options = _parser().parse_args(arguments)
        options.action(options)
    except InputError as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _labs(options: argparse.Namespace) -> None:
    labs = labfile.builtin_labs()
    _print_table([[name, tr_lab(labfile.load(path).title)] for name, path in labs.items()])


def _run(options: argparse.Namespace) -> None:
    formats = options.figures.lower().replace(" ", "").split(",") if options.figures else []
    if unknown := [name for name in formats if name not in PICTURE_FORMATS]:
        expected = tr("expected one of {options}", options=", ".join(PICTURE_FORMATS))
        raise InputError(f"--figures {quoted(unknown[0])}: {expected}")
    if formats and options.out is None:
        raise InputError(tr("--figures needs --out, the folder to write them to"))
    book = Workbook(labfile.load(labfile.find_lab(options.lab)))
    if options.out is not None:
        dialect = Dialect.spreadsheet(",") if options.decimal_comma else Dialect()
        carry_out(plan_folder(options.out, book, dialect, formats))
    if options.json:
        # orjson writes a number that is not finite as null.
        print(orjson.dumps({"experiments": list(map(_as_json, book.solutions()))}).decode())
        return
    for solution in book.solutions():
        headings, rows = comparison(solution)
        print(tr_lab(solution.experiment.name))
        _print_table([headings, *rows])
        print()


def _as_json(solution: Solution) -> dict[str, Any]:
    experiment, names = solution.experiment, solution.experiment.run_names()
    runs = [
        {
            "name": names[index],
            "method": experiment.runs[index].method_key,
            "stop": result.ending.stop,
            "end": result.ending.shape or result.ending.cause or None,
            "message": result.ending.describe(),
            "iterations": result.iterations,
            "paper_iterations": experiment.runs[index].paper_iterations,
            "evaluations": result.evaluations,
            "value": result.value,
            "point": result.point,
            "seconds": result.seconds,
        }
        for index, result in solution.results.items()
        if result.ending
    ]
    return {"name": experiment.name, "runs": runs, "multistarts": []}


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
