"""The hand-in report: a PDF with the student's name and notes, the settings, tables and figures."""

from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path

from core.base import notation
from core.base.blocks import Block, Heading, Markdown, Paragraph, Pictures, Table
from core.base.files import replacing
from core.base.i18n import tr, tr_lab
from core.datasets.source import DIGEST
from core.export.pdf.document import typeset
from core.export.pictures import illustrations
from core.figures.common.page import render
from core.lab.experiment_list import title_of
from core.lab.model import Experiment
from core.lab.sections import SECTIONS
from core.lab.study_section import Stated
from core.lab.writing import problem_keys
from core.methods.rule.method import RULE
from core.studies.lab_results import LabResults
from core.studies.study import studies_in


def _settings_text(keys: dict[str, object]) -> str:
    def shown(value: object) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{key} = {shown(one)}" for key, one in value.items()) + " }"
        if isinstance(value, list | tuple):
            return "[" + ", ".join([*map(shown, value[:12]), *["…"] * (len(value) > 12)]) + "]"
        return notation.number(value, 10) if isinstance(value, float) else str(value)[:300]

    stated = {key: value for key, value in keys.items() if value is not None}
    # A rule is given whole, on lines of its own.
    rule = [f"{RULE} =", str(stated.pop(RULE)).strip()] if RULE in stated else []
    return "\n".join(
        [";  ".join(f"{key} = {shown(value)}" for key, value in stated.items()), *rule]
    )


def write_report(results: LabResults, path: Path) -> None:
    lab, title = results.lab, tr_lab(results.lab.title) or tr("Lab report")
    subtitle = f"{datetime.now():%Y-%m-%d %H:%M} · {tr('Seed')} {lab.seed}"
    # In memory, so that no file lies half written while the lab is computed.
    data = typeset(title, lab.author, subtitle, _contents(results))
    with replacing(path) as file:
        file.write(data)


def _contents(results: LabResults) -> Iterator[Block]:
    lab = results.lab
    yield Markdown(lab.instructions)
    if lab.notes:
        yield Heading(tr("Notes"), 1)
        yield Paragraph(lab.notes)
    for index in range(len(lab.experiments)):
        yield from _experiment(results, index)
    for waiting in lab.set_aside:
        yield Heading(tr_lab(waiting.name), 1)
        yield Paragraph(f"{tr('Not run.')} {waiting.reason}")


def _settings(experiment: Experiment, hidden: Collection[str]) -> Iterator[Stated]:
    if "problem" not in hidden:
        yield tr("Problem"), problem_keys(experiment.problem) | {DIGEST: None}
    for section in SECTIONS:
        yield from section.describe(experiment, hidden)


def _experiment(results: LabResults, index: int) -> Iterator[Block]:
    experiment, hidden = results.lab.experiments[index], results.lab.guide.hidden
    yield Heading(title_of(experiment), 1)
    stated = _settings(results.stopped.ending_there(results.lab).experiments[index], hidden)
    if settings := [(title, _settings_text(keys)) for title, keys in stated]:
        yield Table(["", tr("Settings, as in the lab file")], settings)
    for study in studies_in(experiment, hidden):
        yield from study.report(results.of(study, index), hidden)
    plots = illustrations(results, index, hidden)
    yield Pictures([(one.title, render(one.kind, one.scene(), "png")) for one in plots])
