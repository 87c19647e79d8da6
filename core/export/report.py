"""The hand-in report: a PDF with the student's name and notes, the settings, tables and figures."""

import io
import re
import textwrap
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from itertools import repeat
from pathlib import Path

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.lines import Line2D

from core import VERSION
from core.base import notation
from core.base.files import replacing
from core.base.i18n import tr, tr_count, tr_lab
from core.base.palette import ACCENT, INK, MUTED, RULE
from core.datasets.source import DIGEST
from core.export.pictures import illustrations, render
from core.figures.studies.sweep import best_text
from core.lab import labfile
from core.lab.model import Experiment
from core.problems import TableNetwork
from core.problems.network.data_summary import description
from core.studies.lab_results import LabResults
from core.studies.multistart.text import advice, letters, outcome_table
from core.studies.runs.comparison_table import comparison

# A4 is narrower than Letter and Letter shorter, so the margins fit both. In points.
WIDTH, HEIGHT, MARGIN = 595.0, 842.0, 52.0
TEXT_WIDTH = WIDTH - 2 * MARGIN
# A generous mean width of a character, as a fraction of the font size.
CHARACTER = 0.57
FIGURE_HEIGHT = 205.0
# The word by which a lab hides each section of its file; and what `start` hides of a multi-start.
_SECTIONS = {
    "[experiment.problem]": "problem",
    "[[experiment.run]]": "runs",
    "[experiment.run.sweep]": "sweep",
    "[[experiment.multistart]]": "runs",
}
_START_KEYS = ("sampling", "starts", "low", "high", "points")


class Pages:
    """Sets things down from the top, and turns the page when one does not fit."""

    def __init__(self, pdf: PdfPages, footer: str) -> None:
        self._pdf, self._footer = pdf, footer
        self._figure: Figure | None = None
        self._top = 0.0

    def finish_page(self) -> None:
        if self._figure:
            self._put(
                MARGIN, HEIGHT - 44, f"{self._footer} · {self._pdf.get_pagecount() + 1}", 7, MUTED
            )
            self._pdf.savefig(self._figure, dpi=200)
            self._figure = None

    def room(self, height: float) -> Figure:
        if self._figure is None or self._top + height > HEIGHT - MARGIN - 4:
            self.finish_page()
            self._figure, self._top = Figure((WIDTH / 72, HEIGHT / 72)), MARGIN
        return self._figure

    def _put(
        self, x: float, top: float, text: str, size: float, colour: str, bold: bool = False
    ) -> None:
        assert self._figure is not None
        self._figure.text(
            x / WIDTH, 1 - (top + size) / HEIGHT, text, fontsize=size, color=colour,
            fontweight="bold" if bold else "normal",
        )  # fmt: skip

    def text(self, text: str, size: float = 9, colour: str = INK, bold: bool = False) -> None:
        columns = int(TEXT_WIDTH / (size * (CHARACTER + 0.08 * bold)))
        for paragraph in text.splitlines():
            for line in textwrap.wrap(paragraph, columns) or [""]:
                self.room(size * 1.4)
                self._put(MARGIN, self._top, line, size, colour, bold)
                self._top += size * 1.4
        self._top += size * 0.5

    def heading(self, text: str, size: float = 10) -> None:
        self.room(90)
        self._top += size * 0.6
        self.text(text, size, ACCENT, bold=True)

    def table(
        self, headings: Sequence[str], rows: Sequence[Sequence[str]], size: float = 7
    ) -> None:
        widths = [max(map(len, column)) + 2 for column in zip(headings, *rows, strict=True)]
        # The widest columns wrap until the table fits.
        while sum(widths) > TEXT_WIDTH / (size * CHARACTER) and max(widths) > 4:
            widths[widths.index(max(widths))] -= 1
        for number, cells in enumerate((headings, *rows)):
            wrapped = [
                textwrap.wrap(cell, width - 2) for cell, width in zip(cells, widths, strict=True)
            ]
            height = size * (1.3 * max(1, *map(len, wrapped)) + 0.5)
            figure, left = self.room(height), MARGIN
            for lines, width in zip(wrapped, widths, strict=True):
                for place, line in enumerate(lines):
                    self._put(
                        left, self._top + 1.3 * size * place, line, size, INK if number else MUTED
                    )
                left += width * size * CHARACTER
            self._top += height
            level = 1 - (self._top - 2) / HEIGHT
            figure.add_artist(
                Line2D([MARGIN / WIDTH, 1 - MARGIN / WIDTH], [level] * 2, color=RULE, lw=0.4)
            )
        self._top += size

    def pictures(self, pictures: Sequence[tuple[str, bytes]]) -> None:
        """Side by side, under their titles."""
        titles = [textwrap.wrap(title, 52) for title, _ in pictures]
        above = 10 * max(map(len, titles)) + 2
        figure = self.room(above + FIGURE_HEIGHT + 10)
        for place, (_, png) in enumerate(pictures):
            left = MARGIN + place * TEXT_WIDTH / 2
            for number, line in enumerate(titles[place]):
                self._put(left, self._top + 10 * number, line, 8, MUTED)
            bottom = 1 - (self._top + above + FIGURE_HEIGHT) / HEIGHT
            axes = figure.add_axes(
                (left / WIDTH, bottom, (TEXT_WIDTH / 2 - 8) / WIDTH, FIGURE_HEIGHT / HEIGHT)
            )
            axes.imshow(
                (255 * imread(io.BytesIO(png))[..., :3]).astype("uint8"), interpolation="none"
            )
            axes.set_axis_off()
            axes.set_anchor("NW")
        self._top += above + FIGURE_HEIGHT + 10


def _settings_text(keys: dict[str, object]) -> str:
    def shown(value: object) -> str:
        if isinstance(value, list | tuple):
            return "[" + ", ".join([*map(shown, value[:12]), *["…"] * (len(value) > 12)]) + "]"
        return notation.number(value, 10) if isinstance(value, float) else str(value)[:300]

    return ";  ".join(f"{key} = {shown(value)}" for key, value in keys.items() if value is not None)


def write_report(book: LabResults, path: Path) -> None:
    lab, title = book.lab, tr_lab(book.lab.title) or tr("Lab report")
    # In memory, so that no file lies half written while the lab is computed.
    data = io.BytesIO()
    with PdfPages(data, metadata={"Title": title, "Author": lab.author}) as pdf:
        pages = Pages(pdf, f"Ladera {VERSION} · {lab.author}".strip(" ·"))
        pages.text(title, 17, bold=True)
        pages.text(lab.author, 12)
        pages.text(f"{datetime.now():%Y-%m-%d %H:%M} · {tr('Seed')} {lab.seed}", 8, MUTED)
        if lab.guide.text:
            pages.text(
                re.sub(r"(?m)^#+ |\*{1,2}(?=\S)|(?<=\S)\*{1,2}", "", lab.guide.text), 8, MUTED
            )
        if lab.notes:
            pages.heading(tr("Notes"))
            pages.text(lab.notes)
        for index in range(len(lab.experiments)):
            _experiment(pages, book, index)
        for waiting in lab.set_aside:
            pages.heading(tr_lab(waiting.name), 13)
            pages.text(f"{tr('Not run.')} {waiting.reason}")
        pages.finish_page()
    with replacing(path) as file:
        file.write(data.getbuffer())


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


def _experiment(pages: Pages, book: LabResults, index: int) -> None:
    experiment, findings = book.lab.experiments[index], book.findings(index)
    hidden = book.lab.guide.hidden
    pages.heading(tr_lab(experiment.name), 13)
    if settings := list(_settings(book.stopped.ending_there(book.lab).experiments[index], hidden)):
        pages.table(["", tr("Settings, as in the lab file")], settings)
    if isinstance(experiment.problem, TableNetwork):
        pages.text(" ".join(description(experiment.problem)), 8)
    for run, spec in experiment.active_runs().items():
        if spec.sweep and "sweep" not in hidden:
            pages.text(f"{experiment.run_titles()[run]}: {best_text(book.sweep(index, run))}", 8)
    if book.solution(index).results and "table" not in hidden:
        pages.table(*comparison(book.solution(index), "theory" not in hidden))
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
        pages.text(f"{letter} {experiment.multistart_titles()[place]}: {text}".strip(), 8)
    if findings.surveys:
        pages.table(*outcome_table(findings))
    pictures = [
        (
            f"{tr(one.kind.title)} · {one.subject}".strip(" ·"),
            render(one.kind, one.scene(), "png"),
        )
        for one in illustrations(book, index, hidden)
    ]
    for first in range(0, len(pictures), 2):
        pages.pictures(pictures[first : first + 2])
