"""The words of a key's formula, as a menu."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QMenu

from core.base.i18n import N_, tr
from gui.controls.menus import literal

# For each group, what is inserted and what it means.
WORDS = {
    N_("Theory"): {
        "lambda_max": N_("The Hessian's largest eigenvalue"),
        "lambda_min": N_("Its smallest eigenvalue"),
        "eigenvalues[1]": N_("Its eigenvalues, ascending"),
        "condition": N_("Its condition number"),
        "limit(1)": N_("The stability limit of a run's rate"),
        "optimum[1]": N_("A coordinate of the minimum"),
        "F_min": N_("F at the minimum"),
        "F(0, 0)": N_("F at a point"),
        "gradient(0, 0)[1]": N_("The gradient at a point"),
        "hessian(0, 0)[1, 1]": N_("The Hessian at a point"),
        "R[1, 2]": N_("A filter's input correlations"),
        "h[1]": N_("A filter's correlations with the target"),
        "wrong(0, 0)": N_("Patterns that are wrong at a point"),
        "size": N_("The number of free parameters"),
    },
    N_("Runs"): {
        "iterations(1)": N_("Iterations of a run, by position or 'name'"),
        "evaluations(1)": N_("Its evaluations of F"),
        "gradients(1)": N_("Its evaluations of the gradient"),
        "value(1, 10)": N_("F at an iteration"),
        "point(1, 10)[1]": N_("A parameter at an iteration"),
        "start(1)[1]": N_("A coordinate of its start"),
        "first_below(1, 0.01)": N_("The first iteration with F below a level"),
        "logged(1, 'gradient_norm', 10)": N_("A column of its log"),
        "setting(1, 'rate')": N_("One of its settings"),
        "converged(1)": N_("1 if it converged"),
        "diverged(1)": N_("1 if it diverged"),
        "ends_at(1, 'saddle')": N_("1 if it ends at such a point"),
    },
    N_("Your data"): {
        "rmse(1, 'test')": N_("RMSE"),
        "r2(1, 'test')": "R²",
        "accuracy(1, 'test')": N_("Accuracy"),
        "baseline(1, 'test')": N_("The baseline's score"),
        "mean(1)": N_("The mean over a comparison's repeats"),
        "sd(1)": N_("Their standard deviation"),
    },
    N_("Multi-start"): {
        "found(1, 'minimum')": N_("How many such places it found"),
        "count(1)": N_("The starts that reach the best outcome"),
        "share(1)": N_("Their share, from 0 to 1"),
        "best_value(1)": N_("The lowest F that it found"),
        "best_point(1)[1]": N_("A coordinate of that point"),
        "mean_evaluations(1)": N_("Evaluations for one start"),
    },
    N_("Arithmetic"): {
        "if(1 < 2, 1, 2)": N_("One value or another, by a test"),
        "round(1, 2)": N_("Rounded to some decimals"),
        "min(1, 2)": N_("The least"),
        "max(1, 2)": N_("The greatest"),
        "argmin(1, 2)": N_("The position of the least"),
        "norm([1, 2])": N_("A list's length as a vector"),
        "of('name', F_min)": N_("A formula on another experiment"),
    },
}


def fill_words(menu: QMenu, names: Iterable[str], insert: Callable[[str], object]) -> None:
    """`names` are the lab's own: its variables, and its runs."""
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    for name in names:
        menu.addAction(literal(name), partial(insert, name))
    menu.addSeparator()
    for group, words in WORDS.items():
        inner = menu.addMenu(tr(group))
        for word, meaning in words.items():
            inner.addAction(f"{tr(meaning)}\t{word}", partial(insert, word))
