"""A report's account of the student's work: their values, their answers, and what they pinned to
each. It reads nothing of a question's key, and shows nothing that the lab hides."""

import math
from collections.abc import Collection, Iterator
from typing import Any

from core.base import notation
from core.base.blocks import Block, Heading, Markdown, Paragraph, Pictures, Table
from core.base.errors import InputError
from core.base.i18n import tr
from core.datasets.source import DIGEST
from core.figures.common.page import page_figure
from core.figures.common.plot import Plot
from core.figures.pinned import find_plot, pinned_scene
from core.grading.judging import STATUS_NAMES, Status, choice_of
from core.grading.typed_numbers import read_number
from core.lab.answers import Pin
from core.lab.braces import in_prose, names_in
from core.lab.experiment_list import title_of
from core.lab.model import Experiment, Lab
from core.lab.questions import CHOICE, NUMBER, TASK, Question, heading_of
from core.lab.sections import SECTIONS
from core.lab.variants import pinned
from core.lab.writing import experiment_keys, problem_keys
from core.methods.rule.method import RULE
from core.studies.lab_results import LabResults
from core.studies.run_study import RUNS
from core.studies.runs.results import ExperimentResults

# Of the figure. At half the page's width that is some 200, which keeps a hand-in small.
DOTS_PER_INCH = 110


def picture(kind: type[Plot[Any]], scene: object, cursor: float = math.inf) -> bytes:
    """Barely compressed, since the PDF compresses it afresh."""
    figure = page_figure(kind, scene, cursor)
    return figure.as_bytes("png", dpi=DOTS_PER_INCH, pil_kwargs={"compress_level": 1})


def values_in_sight(lab: Lab) -> dict[str, float]:
    """Of the variables that the student is told, or can read in a setting. Another may be the
    very thing that a question asks for."""
    worded = [lab.guide.instructions, *(t for q in lab.questions for t in (q.text, *q.choices))]
    texts, values, shown = [text for one in worded for text in one.values()], lab.values, set()
    hidden = {*lab.guide.hidden, *(["run"] if "runs" in lab.guide.hidden else [])}
    for experiment in lab.experiments:
        for path, template in experiment.all_templates.items():
            if template.text and hidden.isdisjoint(path):
                shown |= names_in(template.text, values)
    for name, value in values.items():
        # LaTeX has braces too, so the test is whether the text changes with the value.
        other, own = {**values, name: value + 1}, (text for text in texts if f"{{{name}}}" in text)
        if any(in_prose(text, values) != in_prose(text, other) for text in own):
            shown.add(name)
    return {name: value for name, value in values.items() if name in shown}


def answers(results: LabResults) -> Iterator[Block]:
    lab = results.lab
    if lab.questions:
        yield Heading(tr("Answers"), 1)
    for number, question in enumerate(lab.questions, 1):
        yield Heading(heading_of(number, question))
        yield Markdown(lab.shown(question.text))
        yield from _answer(lab, question)
        if pin := lab.pins.get(question.id):
            yield from _evidence(results, pin)


def _answer(lab: Lab, question: Question) -> Iterator[Block]:
    typed = lab.answers.get(question.id, "").strip()
    if question.kind == TASK:
        if question.id not in lab.pins:
            yield Paragraph(tr("Nothing is pinned, so the answer is the runs set out below."))
    elif not typed:
        yield Paragraph(f"({tr(STATUS_NAMES[Status.BLANK])})")
    elif question.kind == CHOICE and (position := choice_of(lab, question, typed)):
        yield Markdown(tr("**Answer:** {answer}", answer=lab.shown(question.choices[position - 1])))
    else:
        reading = read_number(typed) if question.kind == NUMBER else None
        if reading and reading.values and str(reading) != typed:
            typed += f"   ({tr('Read as {number}', number=reading)})"
        yield Paragraph(typed, tr("Answer:"))


def _evidence(results: LabResults, pin: Pin) -> Iterator[Block]:
    lab, hidden = results.lab, results.lab.guide.hidden
    try:
        index, experiment = pinned(lab, pin)
    except InputError as error:
        yield Paragraph(tr("Its pin cannot be shown: {cause}", cause=error))
        return
    if experiment_keys(experiment) != experiment_keys(lab.experiments[index]):
        results = LabResults(lab.with_experiment(index, experiment), results.stopped)
    if found := find_plot(experiment, pin, hidden):
        study, plot = found
        caption = f"{title_of(experiment)} · {plot.title}"
        if pin.iteration is not None:
            caption += f" · {tr('Iteration {number}', number=notation.count(int(pin.iteration)))}"
        yield Pictures(
            [(caption, picture(plot.kind, *pinned_scene(plot, results.of(study, index), pin)))]
        )
    yield from settings_table(experiment, results.of(RUNS, index), hidden, tr("Pinned settings"))


def settings_table(
    experiment: Experiment, runs: ExperimentResults, hidden: Collection[str], heading: str = ""
) -> Iterator[Table]:
    stated = [one for section in SECTIONS for one in section.describe(experiment, hidden)]
    titles = experiment.run_titles()
    chosen = {titles[index]: result.settings for index, result in runs.results.items()}
    for title, keys in stated:
        # Trial runs chose it, and without it the run could not be repeated elsewhere.
        rate = chosen.get(title, {}).get("rate")
        if rate and keys.get("rate", 0) is None and "rate" not in hidden:
            keys["rate"] = f"{notation.number(rate, 10)} ({tr('auto')})"
    if "problem" not in hidden:
        stated.insert(0, (tr("Problem"), problem_keys(experiment.problem) | {DIGEST: None}))
    if rows := [(title, _settings_text(keys)) for title, keys in stated]:
        yield Table(["", heading or tr("Settings, as in the lab file")], rows)


def _settings_text(keys: dict[str, object]) -> str:
    def shown(value: object) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{key} = {shown(one)}" for key, one in value.items()) + " }"
        if isinstance(value, list | tuple):
            return f"[{notation.first_few(map(shown, value), 12)}]"
        return notation.number(value, 10) if isinstance(value, float) else str(value)[:300]

    stated = {key: value for key, value in keys.items() if value is not None}
    # A rule is given whole, on lines of its own.
    rule = [f"{RULE} =", str(stated.pop(RULE)).strip()] if RULE in stated else []
    return "\n".join(
        [";  ".join(f"{key} = {shown(value)}" for key, value in stated.items()), *rule]
    )
