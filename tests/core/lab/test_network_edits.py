"""Edits to a network and its patterns keep what they can, and never leave a broken lab."""

import random
from dataclasses import replace

import numpy as np
import pytest

from core.base.errors import InputError
from core.lab import labfile
from core.lab import network_edits as edits
from core.lab import pattern_edits as patterns
from core.lab.model import Lab
from core.lab.network_examples import network_examples
from core.problems.network.transfer import TRANSFERS
from core.problems.network.typed import TargetKind, target_kind
from core.studies.runs.results import solve
from core.tables.pasted_numbers import read_cells

PAPER, SINE, NOISY, XOR, ADALINE, *_ = network_examples()


def start(experiment, run=0):
    return edits.start_weights(experiment, run, 0)


def rows(experiment):
    return patterns.pattern_rows(experiment.problem)


def value(experiment):
    return experiment.problem.values(np.array([experiment.start_of(experiment.runs[0], 0)]))[0]


def random_edit(experiment, chance):
    problem, choose = experiment.problem, chance.choice
    layer = chance.randrange(len(problem.network.transfer))
    name, count = choose(problem.all_names), problem.pattern_count
    free = chance.sample(problem.all_names, chance.randint(1, len(problem.all_names)))
    return choose([
        lambda: edits.with_layer(experiment, layer, 0, size=chance.randint(1, 4)),
        lambda: edits.with_layer(experiment, layer, 0, transfer=choose(TRANSFERS)),
        lambda: edits.with_layer(experiment, layer, 0, biased=chance.random() < 0.5),
        lambda: edits.with_inputs(experiment, chance.randint(1, 3), 0),
        lambda: edits.with_hidden_layer(experiment, 0),
        lambda: edits.without_layer(experiment, layer, 0),
        lambda: edits.with_free(experiment, free, 0, 0),
        lambda: edits.with_start_weights(experiment, 0, {name: chance.gauss()}, 0),
        lambda: edits.with_nominal_weights(experiment, {name: chance.gauss()}, 0),
        lambda: experiment.with_problem(problem.edited(error="cross-entropy")),
        lambda: experiment.with_axes(problem.names[-1], problem.names[0], 0),
        lambda: patterns.with_target_kind(experiment, choose(list(TargetKind)), 0),
        lambda: patterns.with_sampling(experiment, points=chance.randint(2, 6)),
        lambda: patterns.with_cells(experiment, chance.randint(0, count), 0, [[chance.random()]]),
        lambda: patterns.without_patterns(experiment, [chance.randrange(count)]),
        lambda: patterns.with_pasted(experiment, choose(["1 2 0\n3 4 1", "0,5;1"]), 0),
    ])()  # fmt: skip


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_leave_a_lab_that_runs_and_reopens_the_same(seed):
    chance, accepted = random.Random(seed), 0
    experiment = network_examples()[seed % len(network_examples())].with_some_multistart()
    for _ in range(40):
        try:
            experiment = edits.with_usable_run(random_edit(experiment, chance))
        except InputError:
            continue
        accepted += 1
        (again,) = labfile.loads(labfile.dumps(Lab(experiments=(experiment,)))).experiments
        assert (start(again), rows(again)) == (start(experiment), rows(experiment))
        assert again.shown_view(0).axes == experiment.shown_view(0).axes
        # A plane that follows the runs has ranges of its own.
        assert experiment.follows_runs or again.shown_view(0) == experiment.shown_view(0)
        assert experiment.active_runs()
    short = (run.changed(settings={**run.settings, "max_iterations": 2}) for run in experiment.runs)
    assert solve(replace(experiment, runs=tuple(short)), 0).finished
    assert accepted > 20


@pytest.mark.parametrize("example", network_examples(), ids=lambda example: example.name)
def test_more_neurons_and_fewer_again_change_nothing(example):
    size = example.problem.network.layers[1]
    wider = edits.with_layer(example, 0, 0, size=size + 3)
    assert start(example).items() < start(wider).items()
    back = edits.with_layer(wider, 0, 0, size=size)
    assert (start(back), rows(back)) == (start(example), rows(example))
    assert back.problem.names == example.problem.names
    assert [run.settings for run in back.runs] == [run.settings for run in example.runs]


def test_the_last_layer_keeps_its_weights_and_its_place_on_the_map_under_a_new_number():
    zoomed = replace(PAPER, view=PAPER.home_view(0, (1, 0)).zoomed(0.5, (0, 0)))
    deeper = edits.with_hidden_layer(zoomed, 0)
    assert deeper.problem.names == ("w1_1_1", "w3_1_1")
    assert (deeper.view, deeper.runs[1].start) == (zoomed.view, (-11, 5))
    assert start(deeper)["b3_1"] == -1
    assert start(edits.without_layer(deeper, 1, 0)) == start(PAPER)


def test_a_curve_becomes_a_map_when_more_weights_are_freed():
    curve = edits.with_free(XOR, ["b1_1"], 0, 0).with_axes("b1_1", "b1_1", 0)
    freed = edits.with_free(curve, XOR.problem.all_names, 0, 0)
    assert curve.view.is_line
    assert not freed.shown_view(0).is_line
    assert freed.with_axes("b1_1", "b1_1", 0).view.axes == (4, 0)


def test_two_classes_take_a_hard_limits_own_levels():
    step = edits.with_usable_run(edits.with_layer(ADALINE, 0, 0, transfer="hardlim"))
    assert (rows(step), step.runs[-1].method_key) == ([[1, 1, 1], [1, -1, 0]], "perceptron")
    signs = edits.with_layer(step, 0, 0, transfer="hardlims", size=2)
    assert rows(signs) == [[1, 1, 1, -1], [1, -1, -1, -1]]


def test_a_new_bias_is_zero_and_free():
    biased = edits.with_layer(ADALINE, 0, 0, biased=True)
    assert start(biased) == start(ADALINE) | {"b1_1": 0}
    assert (biased.problem.size, value(biased)) == (3, value(ADALINE))


def test_a_formula_outlives_another_input_and_becomes_patterns_where_it_cannot():
    assert edits.with_inputs(SINE, 2, 0).problem.source["target"] == SINE.problem.source["target"]
    assert rows(edits.with_layer(NOISY, 1, 0, size=2)) == [[*row, 0] for row in rows(NOISY)]


def test_a_cross_entropy_stays_while_it_can():
    classifier = XOR.with_problem(XOR.problem.edited(error="cross-entropy"))
    assert edits.with_layer(classifier, 0, 0, size=5).problem.loss.name == "cross-entropy"
    assert edits.with_layer(classifier, 1, 0, transfer="purelin").problem.loss.name == "mean"


def test_a_start_moves_the_runs_that_share_it_and_a_fixed_weight_moves_the_teacher():
    moved = edits.with_start_weights(PAPER, 0, {"w2_1_1": 2.0}, 0)
    assert [run.start[1] for run in moved.runs] == [2, 5, 8, 2, 2]
    assert moved.problem is PAPER.problem
    moved = edits.with_start_weights(PAPER, 0, {"b2_1": 0.0}, 0)
    assert moved.problem.source["weights"] == [10, 10, -5, 5, 1, 1, 0]


def test_the_teachers_weights_are_not_the_start():
    taught = patterns.with_target_kind(SINE, TargetKind.OWN, 0)
    assert value(taught) > 1e-3
    changed = edits.with_nominal_weights(
        taught, {"b2_1": taught.problem.source["weights"][-1] + 1}, 0
    )
    assert start(changed) == start(taught)
    assert np.subtract(rows(changed), rows(taught))[:, 1] == pytest.approx(1)


def test_a_weight_is_fixed_where_it_was_shown():
    moved = edits.with_start_weights(XOR, 0, {"b2_1": 3.0}, 0)
    fixed = edits.with_free(moved, ["w1_1_2", "w1_1_1"], 0, 0)
    assert (fixed.problem.size, start(fixed)) == (2, start(moved))
    with pytest.raises(InputError, match="must be free"):
        edits.with_free(moved, [], 0, 0)


def test_random_weights_differ_each_time_and_repeat_with_the_seed():
    first = edits.random_weights(XOR.problem, start(XOR), 0)
    assert first == edits.random_weights(XOR.problem, start(XOR), 0)
    assert first != edits.random_weights(XOR.problem, start(XOR), 1)
    assert first != edits.random_weights(XOR.problem, first, 0)


@pytest.mark.parametrize("example", [PAPER, NOISY])
def test_typed_patterns_begin_as_the_same_surface(example):
    typed = patterns.with_target_kind(example, TargetKind.TYPED, 0)
    assert (target_kind(typed.problem.source), value(typed)) == ("typed", value(example))
    again = patterns.with_target_kind(typed, TargetKind.FORMULA, 0, "p^2")
    assert again.problem.source["points"] == example.problem.pattern_count
    assert [t for _, t in rows(again)] == pytest.approx([p * p for p, _ in rows(example)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [("0,5\t1\r\n-1,25\t0\r\n", [[0.5, 1], [-1.25, 0]]), ("0,5;1,234\n2;3", [[0.5, 1.234], [2, 3]]),
     ("0.5, 1\n2, 3", [[0.5, 1], [2, 3]]), ("1,2,3\n4,5,6", [[1, 2, 3], [4, 5, 6]]),
     ("  1  −2e-1\n\n 3  4", [[1, -0.2], [3, 4]]), ("0,5 1,5\n2,5 3", [[0.5, 1.5], [2.5, 3]]),
     ("p\tt\n1\t2", [[1, 2]]), ("0,5", [[0.5]]), ("0,5\n1,25\n3", [[0.5], [1.25], [3]]),
     ("p,t\n0,1\n1,1", [[0, 1], [1, 1]]), ("1 2 3", [[1, 2, 3]]), ("1\t2\t\n", [[1, 2]]),
     ("0.5,1\n2,3", [[0.5, 1], [2, 3]]), ("t\n0,5\n1,5", [[0.5], [1.5]]),
     ("[1 2; 3 4]", [[1, 2], [3, 4]]), ("[[0, 0.5], [1, 1]]", [[0, 0.5], [1, 1]])],
)  # fmt: skip
def test_pasted_numbers_are_read(text, expected):
    assert read_cells(text)[1] == expected


@pytest.mark.parametrize(
    "text", ["", "\n", "p t", "1 2\n3", "1 2\n3 x", "1\t\t2\n1\t2\t3", "nan 1"]
)
def test_pasted_text_with_anything_missing_is_refused(text):
    with pytest.raises(InputError):
        read_cells(text)


def test_pasting_fits_the_networks_ends():
    letters = np.random.default_rng(0).choice([-1, 1], (6, 17)).tolist()
    pasted = patterns.with_pasted(ADALINE, "\n".join(" ".join(map(str, r)) for r in letters), 0)
    assert (pasted.problem.network.layers, rows(pasted)) == ((16, 1), letters)
    assert rows(patterns.with_pasted(SINE, "-1,2\n1,5", 0)) == [[-1, 2], [1, 5]]
    assert rows(patterns.with_pasted(SINE, "t p₂ p₁\n1 2 3", 0)) == [[3, 2, 1]]
    assert rows(patterns.with_pasted(SINE, "t y\n1 2", 0)) == [[1, 2]]
    assert patterns.with_pasted(SINE, "p;t1;t2\n1;2;3", 0).problem.network.layers == (1, 3, 2)


def test_patterns_are_placed_moved_and_removed():
    assert patterns.target_choices(XOR.problem) == [(0,), (1,)]
    added = patterns.with_pattern_at(XOR, 4, (0.5, 2), (1,))
    assert rows(patterns.with_pattern_at(added, 4, (3, 4), (0,))) == [*rows(XOR), [3, 4, 1]]
    assert rows(patterns.without_patterns(added, [4])) == rows(XOR)
    with pytest.raises(InputError, match="must stay"):
        patterns.without_patterns(XOR, range(4))
    step = edits.with_layer(edits.with_inputs(ADALINE, 1, 0), 0, 0, transfer="hardlims")
    assert rows(patterns.with_pattern_at(step, 2, (0.3, -0.2)))[2] == [0.3, -1]
