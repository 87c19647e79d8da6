"""What a lab holds, what its experiments are called, and which tab shows each."""

import random
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QDialog, QLineEdit

from core.lab import labfile
from core.lab.homes import Home, home_of
from core.studies.run_study import RUNS
from gui.app.experiment_menu import ExperimentMenu
from gui.app.tab_bar import DATA, KINDS, MULTISTART
from gui.base.dialogs import Button
from tests.gui.driving import pick, settings_of, settle, trigger, type_in, wait_until
from tests.gui.test_files import crash

SINGLE, MULTI, FORMULAS = 0, 1, 4
ROSENBROCK = "100(y-x^2)^2+(1-x)^2"


def menu(window):
    return window.menuBar().findChild(ExperimentMenu)


def names(window):
    return [one.name for one in window.document.lab.experiments]


def go(window, index):
    window.tabs.setCurrentIndex(index)
    return settle(window)


def paste(tab, text):
    tab.problem.formula.line.selectAll()
    tab.problem.formula.line.insert(text)


@pytest.fixture
def rename(monkeypatch):
    def act(window, text):
        def answer(dialog):
            dialog.findChild(QLineEdit).setText(text)
            return dialog.ok.isEnabled()

        monkeypatch.setattr(QDialog, "exec", answer)
        menu(window).rename.trigger()

    return act


def saved(window, user, path):
    user.files.append(path / "lab.ladera")
    assert window.files.save()
    return labfile.load(path / "lab.ladera")


def test_looking_at_every_tab_leaves_the_lab_empty(window):
    for index in (MULTISTART, MULTI, DATA, MULTISTART, FORMULAS, MULTISTART, SINGLE):
        go(window, index)
    assert (names(window), window.document.modified) == ([], False)


def test_a_typed_rosenbrock_is_saved_alone_as_what_it_is(window, formulas, user, tmp_path):
    type_in(formulas.problem.formula.line, ROSENBROCK)
    go(window, MULTISTART), go(window, MULTI)
    lab = saved(window, user, tmp_path)
    (one,) = lab.experiments
    assert (lab.title, one.name, one.multistarts) == ("", "Rosenbrock", ())
    window.files.new()
    assert (names(window), window.tabs.currentIndex()) == ([], SINGLE)
    window.files.open(str(tmp_path / "lab.ladera"))
    paste(settle(window), "x^2 + y^4")
    assert (names(window), window.tabs.currentIndex()) == (["Formula"], FORMULAS)


def test_an_empty_lab_saves_the_example_in_view_unless_that_is_cancelled(multi, user, tmp_path):
    window = multi.window()
    user.files.append("")
    assert not window.files.save()
    assert names(window) == []
    assert [one.name for one in saved(window, user, tmp_path).experiments] == names(window)
    assert (names(window), window.document.modified) == (["Function approximation"], False)


def test_a_title_alone_outlives_a_crash(window, open_window, user):
    window.document.edit(replace(window.document.lab, title="Week 3"))
    crash(window)
    user.answers.append(Button.Yes)
    assert open_window().document.lab.title == "Week 3"


def test_a_mistake_typed_into_an_example_is_not_lost_to_another_edit(window, formulas):
    paste(formulas, "x^2 + (")
    type_in(settings_of(go(window, SINGLE), 0)["rate"], "0.4")
    assert go(window, FORMULAS).problem.formula.line.text() == "x^2 + ("


def test_only_a_name_that_the_user_gave_stays(window, formulas, rename):
    pick(formulas.problem.kind, "quadratic")
    assert names(window) == ["Quadratic"]
    menu(window).duplicate.trigger()
    window.set_language("es")
    assert settle(window).chooser.currentText() == "Cuadrática (2)"
    rename(window, " Mi\tcuenco ")
    pick(settle(window).problem.kind, "formula")
    assert names(window) == ["Quadratic", "Mi cuenco"]
    for taken in ("quadratic", "Cuadrática"):
        rename(window, taken)
        assert names(window) == ["Quadratic", "Mi cuenco"]
    rename(window, "")
    assert names(window) == ["Quadratic", "The book's quartic"]


def test_removing_one_leaves_every_tab_on_its_own_and_can_be_undone(window, rename):
    for tab, name in ((SINGLE, "a"), (FORMULAS, "b"), (FORMULAS, "c")):
        go(window, tab)
        menu(window).new.trigger()
        rename(window, name)
    go(window, SINGLE)
    menu(window).remove.trigger()
    assert [window.tabs.editors[i].title for i in (SINGLE, FORMULAS)] == [
        "Noise cancellation (example)",
        "c",
    ]
    window.document.undo()
    assert [window.tabs.editors[i].title for i in (SINGLE, FORMULAS)] == ["a", "c"]
    trigger(menu(window), "b")
    assert (window.tabs.currentIndex(), window.tabs.editor.title) == (FORMULAS, "b")


def test_a_guided_labs_experiments_cannot_be_replaced(open_window):
    commands = menu(open_window("guided-01-stable-rate"))
    assert not any(one.isEnabled() for one in commands.actions()[:4])


def test_a_stopped_run_stays_stopped_under_a_new_name(window, formulas, rename):
    editor = formulas.editor
    run = editor.experiment.runs[0]
    endless = {"rate": 1e-12, "max_iterations": 10**9, "gradient_tol": 0.0}
    editor.edit(replace(editor.experiment, runs=(replace(run, settings=run.settings | endless),)))
    wait_until(lambda: len(formulas.runs.results) == 1 and formulas.runs.results[0].iterations)
    formulas.playback.stop_requested.emit()
    settle(window)
    rename(window, "slow")
    assert editor.experiment.name == "slow"
    assert window.document.stopped.of(RUNS, editor.experiment, 0)


def test_an_experiment_that_loses_its_hidden_layer_takes_the_user_along(window, multi):
    menu(window).new.trigger()
    multi.editor.select(2)
    old = multi.editor.experiment
    flat = old.problem.edited(layers=[1, 1], transfer=["logsig"], weights=[1, 0], free=None)
    multi.editor.edit(old.with_problem(flat))
    assert (window.tabs.currentIndex(), names(window)) == (SINGLE, ["1-1 network"])
    assert (settle(window).editor.experiment.problem, window.tabs.editor.selected) == (flat, 2)
    window.document.undo()
    assert (window.tabs.currentIndex(), window.tabs.editor.experiment) == (MULTI, old)
    assert window.tabs.editors[SINGLE].index is None


def test_multi_start_opens_on_where_the_user_came_from(window):
    def problem():
        return go(window, MULTISTART).scene.problem

    assert home_of(problem()) is Home.MULTILAYER, "the filter's one bowl has no basins"
    paste(go(window, FORMULAS), ROSENBROCK)
    assert problem().formula.text == ROSENBROCK
    tab = window.tabs.current
    pick(tab.chooser, tab.chooser.itemData(tab.chooser.findText("The paper's network (example)")))
    assert settle(tab).scene.problem.network.layers == (1, 2, 1)
    type_in(settings_of(go(window, SINGLE), 0)["rate"], "0.4")
    assert problem().signals
    assert not any(one.multistarts for one in window.document.lab.experiments)


@pytest.mark.parametrize("seed", range(2))
def test_whatever_is_done_each_tab_shows_its_own_and_names_differ(window, rename, seed):
    chance, document = random.Random(seed), window.document
    window.tabs.shut_down()
    window.tabs._can_build = False
    commands = menu(window)
    acts = [commands.new.trigger, commands.duplicate.trigger, commands.remove.trigger]
    acts += [document.undo, document.redo, lambda: rename(window, chance.choice(["a", "A", ""]))]
    acts += [lambda: window.tabs.setCurrentIndex(chance.randrange(len(KINDS)))]
    for _ in range(300):
        chance.choice(acts)()
        assert len({name.lower() for name in names(window)}) == len(names(window))
        for kind, editor in zip(KINDS, window.tabs.editors, strict=True):
            assert kind.suits(editor.document, editor.experiment.problem)
            if editor.index is not None:
                assert editor.experiment.name == names(window)[editor.index]
            elif kind.home:
                assert not editor.choices


def test_a_second_table_leaves_the_first_in_the_lab(window, tmp_path):
    for name, power in (("first", 1), ("second", 2), ("second", 2)):
        rows = (f"{k / 7},{(k / 7) ** power + k % 3}" for k in range(30))
        (path := tmp_path / f"{name}.csv").write_text("\n".join(["x,y", *rows]))
        window.tabs.take_table(path)
        tab = settle(window)
        assert tab.editor.experiment.name == name
    assert [one.name for one in window.document.lab.experiments] == ["first", "second"]
