"""The hand-in report: a PDF with the student's name and notes, the settings, tables and figures."""

from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import repeat
from pathlib import Path

from core.base import notation
from core.base.blocks import Block, Heading, Markdown, Paragraph, Pictures, Table
from core.base.files import replacing
from core.base.i18n import tr, tr_count, tr_lab
from core.datasets.source import DIGEST
from core.export.pdf.document import typeset
from core.export.pictures import illustrations, render
from core.figures.studies.sweep import best_text
from core.lab import labfile
from core.lab.model import Experiment
from core.studies.lab_results import LabResults
from core.studies.multistart.text import advice, letters, outcome_table
from core.studies.runs.comparison_table import comparison

# The word by which a lab hides each section of its file; and what `start` hides of a multi-start.
_SECTIONS = {
    "[experiment.problem]": "problem",
    "[[experiment.run]]": "runs",
    "[experiment.run.sweep]": "sweep",
    "[[experiment.multistart]]": "runs",
}
_START_KEYS = ("sampling", "starts", "low", "high", "points")


def _settings_text(keys: dict[str, object]) -> str:
    def shown(value: object) -> str:
        if isinstance(value, list | tuple):
            return "[" + ", ".join([*map(shown, value[:12]), *["…"] * (len(value) > 12)]) + "]"
        return notation.number(value, 10) if isinstance(value, float) else str(value)[:300]

    return ";  ".join(f"{key} = {shown(value)}" for key, value in keys.items() if value is not None)


def write_report(book: LabResults, path: Path) -> None:
    lab, title = book.lab, tr_lab(book.lab.title) or tr("Lab report")
    subtitle = f"{datetime.now():%Y-%m-%d %H:%M} · {tr('Seed')} {lab.seed}"
    # In memory, so that no file lies half written while the lab is computed.
    data = typeset(title, lab.author, subtitle, _contents(book))
    with replacing(path) as file:
        file.write(data)


def _contents(book: LabResults) -> Iterator[Block]:
    lab = book.lab
    yield Markdown(lab.guide.text)
    if lab.notes:
        yield Heading(tr("Notes"), 1)
        yield Paragraph(lab.notes)
    for index in range(len(lab.experiments)):
        yield from _experiment(book, index)
    for waiting in lab.set_aside:
        yield Heading(tr_lab(waiting.name), 1)
        yield Paragraph(f"{tr('Not run.')} {waiting.reason}")


def _settings(experiment: Experiment, hidden: Collection[str]) -> Iterator[tuple[str, str]]:
    titles: dict[str, Iterator[str]] = {
        "[experiment.problem]": repeat(tr("Problem")),
        "[[experiment.run]]": iter(experiment.run_titles()),
        "[experiment.run.sweep]": repeat(tr("Parameter sweep")),
        "[[experiment.multistart]]": iter(experiment.multistart_titles()),
    }
    is_on = True
    for heading, keys in labfile.experiment_sections(experiment):
        if heading not in titles:
            continue
        title, part, left_out = next(titles[heading]), _SECTIONS[heading], {"name", DIGEST}
        if part == "runs":
            is_on = keys.get("enabled") is not False
            left_out |= {*hidden, *(_START_KEYS if "start" in hidden else ())}
        if is_on and part not in hidden:
            yield title, _settings_text(keys | dict.fromkeys(left_out))


def _experiment(book: LabResults, index: int) -> Iterator[Block]:
    experiment, findings = book.lab.experiments[index], book.findings(index)
    hidden = book.lab.guide.hidden
    yield Heading(tr_lab(experiment.name), 1)
    if settings := list(_settings(book.stopped.ending_there(book.lab).experiments[index], hidden)):
        yield Table(["", tr("Settings, as in the lab file")], settings)
    if experiment.problem.dataset:
        yield Paragraph(" ".join(experiment.problem.dataset.description()))
    for run, spec in experiment.active_runs().items():
        if spec.sweep and "sweep" not in hidden:
            yield Paragraph(f"{experiment.run_titles()[run]}: {best_text(book.sweep(index, run))}")
    if book.solution(index).results and "table" not in hidden:
        yield Table(*comparison(book.solution(index), "theory" not in hidden))
    for place, letter in letters(findings).items():
        survey, text = findings.surveys[place], advice(findings, place)
        if survey.finished < len(survey.starts):
            done, total = notation.count(survey.finished), notation.count(len(survey.starts))
            stopped = tr_count(
                "Stopped after {done} of {total} start.",
                "Stopped after {done} of {total} starts.",
                len(survey.starts),
                done=done,
                total=total,
            )
            text = f"{stopped} {text}"
        yield Paragraph(f"{letter} {experiment.multistart_titles()[place]}: {text}".strip())
    if findings.surveys:
        yield Table(*outcome_table(findings))
    pictures = [
        (
            f"{tr(one.kind.title)} · {one.subject}".strip(" ·"),
            render(one.kind, one.scene(), "png"),
        )
        for one in illustrations(book, index, hidden)
    ]
    yield Pictures(pictures)
