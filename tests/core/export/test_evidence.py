"""The report's answers, and the size of a hand-in."""

import io
import math
from dataclasses import replace

import pytest
from pypdf import PdfReader

from core.base.hand_in_file import REPORT, unpack
from core.export import evidence
from core.export.hand_in import write_hand_in
from core.export.pictures import illustrations
from core.figures.pinned import pin_plot
from core.lab import labfile
from core.lab.answers import Pin
from core.lab.variants import pin_of, with_student
from core.problems.network.metrics import assess
from core.studies.lab_results import LabResults
from core.studies.run_study import RUNS
from tests.core.export.test_hand_in import ROWS, TABLE, lab_of
from tests.core.grading.class_lab import MASTER


def practice(top=""):
    return with_student(labfile.loads(f"practice = true\n{top}\n{MASTER}"), "1088123")


@pytest.fixture
def drawn(monkeypatch):
    calls = []
    monkeypatch.setattr(evidence, "picture", lambda *arguments: calls.append(arguments) or b"")
    return calls


def said(lab):
    return str(list(evidence.answers(LabResults(lab))))


def with_rate(experiment, rate):
    run = experiment.runs[0]
    return experiment.with_run(0, run.changed(settings={**run.settings, "rate": rate}))


def test_the_report_has_the_student_and_their_answers_but_no_key(tmp_path):
    lab = replace(practice(), author="Ana <b>", answers={"limit": "1/4", "stable": "2"})
    lab = lab.with_answer("why", "**Because**\nit is")
    write_hand_in(LabResults(lab), path := tmp_path / "a.handin")
    pages = PdfReader(io.BytesIO(unpack(path.read_bytes(), REPORT, 2**21))).pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    for words in (
        "Ana <b> · 1088123", f"A = {lab.values['A']}", "Answer: 1/4 (Read as 0.25)", "Answer: No",
        "Answer: **Because** it is", "(No answer)", "Question 4 · 3 points",
    ):  # fmt: skip
        assert words in text
    for secret in ("secret", "lambda_max", "eigenvalues", "Correct", "Incorrect"):
        assert secret not in text


@pytest.mark.parametrize(
    ("hide", "told", "shown"),
    [
        ("[]", False, "AS"),
        ('["start"]', False, "A"),
        ('["problem", "rate"]', False, "S"),
        ('["problem", "runs"]', False, ""),
        ('["problem", "runs"]', True, "A"),
    ],
)
def test_a_value_is_listed_only_if_the_student_can_see_it(hide, told, shown):
    text = MASTER if told else MASTER.replace("is {A}", "is").replace(" {A},", "")
    assert "".join(evidence.values_in_sight(labfile.loads(f"hide = {hide}\n{text}"))) == shown


def test_a_pin_is_drawn_with_its_own_settings_at_its_iteration(drawn):
    lab = practice()
    then = with_rate(lab.experiments[0], 0.321)
    text = said(lab.with_pin("limit", pin_of(then, "run/curves", 0, 7)))
    ((kind, scene, cursor),) = drawn
    assert (kind.key, cursor) == ("curves", 7)
    assert scene.runs.experiment.runs[0].settings["rate"] == 0.321
    assert "rate = 0.321" in text


def test_a_pin_shows_nothing_hidden(drawn):
    lab = practice('hide = ["curves", "rate", "problem"]')
    text = said(lab.with_pin("limit", pin_of(with_rate(lab.experiments[0], 0.321), "run/curves")))
    assert not drawn
    assert "Pinned settings" in text
    assert "0.321" not in text
    assert "amplitude" not in text


def test_a_pin_that_makes_no_sense_does_not_stop_the_report(drawn):
    lab = practice()
    assert "cannot be shown" in said(lab.with_pin("limit", Pin({"name": "gone"})))
    for plot in ("", "///", "run/curves/nothing", "multistart/basins"):
        assert "Pinned" in said(lab.with_pin("limit", pin_of(lab.experiments[0], plot, 99, 1e9)))


@pytest.mark.parametrize("kind", ["filter", "table"])
def test_every_plot_can_be_pinned_and_found_again(tmp_path, drawn, kind):
    (tmp_path / "t.csv").write_text(ROWS)
    lab = practice()
    experiment = lab.experiments[0].with_some_multistart()
    if kind == "table":
        (experiment,) = lab_of(TABLE.format(table="t.csv", enabled="true"), tmp_path).experiments
    results = LabResults(lab := replace(lab, experiments=(experiment,)))
    plots = list(illustrations(results, 0))
    for plot in plots:
        pin = pin_plot(experiment, plot.kind, plot.scene(), 0, 1, ())
        results.lab = lab.with_pin("limit", pin)
        list(evidence.answers(results))
    assert [one[0] for one in drawn] == [plot.kind for plot in plots]
    if kind == "table":
        runs = results.of(RUNS, 0)
        early = assess(runs.experiment.problem, runs.results[0].trace.points[1])
        fits = [scene for _, scene, _ in drawn if isinstance(scene, type(early))]
        assert fits
        assert all((scene.outputs == early.outputs).all() for scene in fits)
    else:
        assert {cursor for *_, cursor in drawn} == {1, math.inf}


@pytest.mark.long
@pytest.mark.parametrize("name", labfile.builtin_labs())
def test_a_hand_in_is_under_2_mb(tmp_path, name):
    lab = with_student(labfile.load(labfile.find_lab(name)), "1088123")
    write_hand_in(LabResults(lab), path := tmp_path / "a.handin")
    assert path.stat().st_size < 2_000_000
    assert len(labfile.load(path).experiments) == len(lab.experiments)
