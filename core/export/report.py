"""The hand-in report: a PDF with the student's answers, the settings, tables and figures."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from core.base.blocks import Block, Heading, Markdown, Paragraph, Pictures
from core.base.files import write_bytes
from core.base.i18n import N_, tr, tr_lab
from core.export.evidence import answers, picture, settings_table, values_in_sight
from core.export.pdf.document import typeset
from core.export.pictures import illustrations
from core.lab.experiment_list import title_of
from core.lab.variables import listing
from core.studies.lab_results import LabResults
from core.studies.run_study import RUNS
from core.studies.study import studies_in


def write_report(results: LabResults, path: Path) -> None:
    write_bytes(report_of(results), path)


def report_of(results: LabResults) -> bytes:
    lab, title = results.lab, tr_lab(results.lab.title) or tr("Lab report")
    subtitle = f"{datetime.now():%Y-%m-%d %H:%M} · {tr('Seed')} {lab.seed}"
    student = " · ".join(filter(None, (lab.author, lab.student)))
    return typeset(title, student, subtitle, _contents(results))


def _contents(results: LabResults) -> Iterator[Block]:
    lab = results.lab
    if values := values_in_sight(lab):
        words = (
            N_("This student's values: {values}") if lab.student else N_("Sample values: {values}")
        )
        yield Paragraph(tr(words, values=listing(values)))
    yield Markdown(lab.instructions)
    yield from answers(results)
    if lab.notes:
        yield Heading(tr("Notes"), 1)
        yield Paragraph(lab.notes)
    for index in range(len(lab.experiments)):
        yield from _experiment(results, index)
    for waiting in lab.set_aside:
        yield Heading(tr_lab(waiting.name), 1)
        yield Paragraph(f"{tr('Not run.')} {waiting.reason}")


def _experiment(results: LabResults, index: int) -> Iterator[Block]:
    experiment, hidden = results.lab.experiments[index], results.lab.guide.hidden
    yield Heading(title_of(experiment), 1)
    as_it_ran = results.stopped.ending_there(results.lab).experiments[index]
    yield from settings_table(as_it_ran, results.of(RUNS, index), hidden)
    for study in studies_in(experiment, hidden):
        yield from study.report(results.of(study, index), hidden)
    plots = illustrations(results, index, hidden)
    yield Pictures([(one.title, picture(one.kind, one.scene())) for one in plots])
