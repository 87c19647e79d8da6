"""What the commands share: opening and running a lab, and printing and writing its results."""

import argparse
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from core.base import notation
from core.base.blocks import Table
from core.base.errors import InputError
from core.base.files import protect, state_folder
from core.base.i18n import tr
from core.base.streams import tell
from core.cli.table import print_columns
from core.datasets.network_shares import known_shares
from core.datasets.source import source_name
from core.export.folder import PICTURE_FORMATS, REPORT, plan_folder
from core.export.picture_options import CM_PER_INCH, PRESETS, PictureOptions
from core.export.plan import carry_out
from core.lab import labfile
from core.lab.experiment_list import title_of
from core.lab.model import Lab
from core.lab.table_changes import change_notices
from core.settings.toml_section import quoted
from core.studies.lab_results import LabResults
from core.studies.run_study import RUNS
from core.studies.study import studies_in
from core.studies.training.findings import findings
from core.tables.csvfile import Dialect
from core.tables.notes import Answer


def open_lab(name: str) -> tuple[Path, Lab]:
    path = labfile.find_lab(name)
    return path, labfile.load(path, known_shares(state_folder()))


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", type=Path, help=tr("write CSV files to this folder"))
    add("--figures", metavar="png,svg,pdf", help=tr("write figures there too"))
    add("--size", metavar="SIZE", help=tr("of figures: column, page, slide, 12x8cm or 5x3in"))
    add("--font-size", metavar="PT", type=float, help=tr("of the figures' lettering, in points"))
    add("--dpi", metavar="N", type=int, help=tr("dots per inch of PNG figures"))
    add("--title", metavar="TEXT", help=tr("a title over every figure"))
    add("--greyscale", action="store_true", default=None, help=tr("draw figures in greys"))
    add("--decimal-comma", action="store_true", help=tr("write CSV files as 0,5;1,5 for Excel"))
    add("--report", action="store_true", help=tr("write a PDF report there too"))
    add("--json", action="store_true", help=tr("print JSON in place of the table"))


def figure_formats(options: argparse.Namespace) -> list[str]:
    """Raises InputError if the output options do not go together."""
    formats = options.figures.lower().replace(" ", "").split(",") if options.figures else []
    if unknown := [name for name in formats if name not in PICTURE_FORMATS]:
        expected = tr("expected one of {options}", options=", ".join(PICTURE_FORMATS))
        raise InputError(f"--figures {quoted(unknown[0])}: {expected}")
    if (formats or options.report) and options.out is None:
        option = "--figures" if formats else "--report"
        raise InputError(tr("{option} needs --out, the folder to write to", option=option))
    if picture_options(options) and not formats:
        raise InputError(tr("A figure's size, font, resolution, title and greys need --figures"))
    return formats


def picture_options(options: argparse.Namespace) -> PictureOptions | None:
    chosen: dict[str, Any] = {}
    if preset := PRESETS.get(options.size):
        chosen = {"size": preset.size, "font_size": preset.font_size}
    elif options.size is not None:
        chosen = {"size": _centimetres(options.size)}
    given = {"font_size": options.font_size, "dpi": options.dpi, "title": options.title,
             "is_grey": options.greyscale}  # fmt: skip
    chosen |= {key: value for key, value in given.items() if value is not None}
    return PictureOptions(**chosen) if chosen else None


def _centimetres(size: str) -> tuple[float, float]:
    if found := re.fullmatch(r"(.+)[x×](.+)(cm|in)", size.lower().strip()):
        width, height = map(notation.parse_number, found.group(1, 2))
        unit = CM_PER_INCH if found[3] == "in" else 1
        if width is not None and height is not None:
            return width * unit, height * unit
    expected = tr("expected one of {options}", options=", ".join([*PRESETS, "12x8cm", "5x3in"]))
    raise InputError(f"--size {quoted(size)}: {expected}")


def run_lab(
    lab: Lab, lab_file: Path | None, options: argparse.Namespace, how: Callable[[Answer], str]
) -> None:
    """`how` spells the answers to its notes."""
    # Whoever has a lab with its key, or one with no questions, is not being examined on it.
    is_examined = lab.guide.is_copy or (lab.questions and not lab.has_key)
    results = LabResults(lab, is_whole=not is_examined)
    if options.out is not None:
        _write_files(results, lab_file, options)
    notes = [
        findings(results.of(RUNS, index), how)
        if experiment.problem.table and "table" not in results.hidden
        else []
        for index, experiment in enumerate(lab.experiments)
    ]
    named = (
        f"{source_name(experiment.problem.source)}: {note}"
        for experiment, own in zip(lab.experiments, notes, strict=True)
        for note in own
    )
    # Each once, though several experiments may share a table.
    for remark in (*change_notices(lab), *dict.fromkeys(named)):
        tell(remark)
    if options.json:
        _print_json(results, notes)
    else:
        _print_tables(results)


def _write_files(results: LabResults, lab_file: Path | None, options: argparse.Namespace) -> None:
    dialect = Dialect.spreadsheet(",") if options.decimal_comma else Dialect()
    plan = plan_folder(
        options.out,
        results,
        dialect,
        figure_formats(options),
        results.hidden,
        picture_options(options),
    )
    if options.report:
        # Matplotlib takes longer to import than most labs take to run.
        from core.export.report import write_report

        plan[options.out / REPORT] = partial(write_report, results)
    protect(results.lab.inputs(lab_file), plan)
    carry_out(plan)


def _print_json(results: LabResults, notes: list[list[str]]) -> None:
    entries = [results.as_json(index) for index in range(len(notes))]
    for entry, own in zip(entries, notes, strict=True):
        if "data" in entry:
            entry["data"]["notes"] = own
    whole: dict[str, object] = {"variables": results.lab.values} if results.lab.variables else {}
    # orjson writes a number that is not finite as null.
    print(
        orjson.dumps(whole | {"experiments": entries}, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    )


def _print_tables(results: LabResults) -> None:
    for index, experiment in enumerate(results.lab.experiments):
        printed = (study for study in studies_in(experiment, results.hidden) if study.is_printed)
        blocks = [block for study in printed for block in study.printed(results.of(study, index))]
        print(title_of(experiment))
        for block in blocks:
            if isinstance(block, Table):
                print_columns([block.headings, *block.rows])
            else:
                print(block.text)
        print()
