"""The hidden neurons of a network that learns a table, in the table's own units."""

from itertools import combinations

from core.base.i18n import tr
from core.base.notation import short
from core.datasets.dataset import Dataset
from core.figures.runs.hidden_neurons import NeuronsPlot
from core.problems import Problem
from core.problems.network.metrics import Assessment

# Pairs are offered among so many inputs.
MOST_PAIRED = 12


def _number_names(dataset: Dataset) -> list[str]:
    return [short(column.name, 14) for column in dataset.input_columns if column.is_number]


def _pairs(dataset: Dataset) -> dict[int, tuple[int, int]]:
    """By a `focus` that no target or part has."""
    count = min(len(_number_names(dataset)), MOST_PAIRED)
    return {-2 - k: pair for k, pair in enumerate(combinations(range(count), 2))}


class TableNeurons(NeuronsPlot[Assessment]):
    @staticmethod
    def suits(problem: Problem) -> bool:
        network, dataset = problem.network, problem.dataset
        # What the neurons add up to in a series is not the value that is forecast.
        if dataset and dataset.series:
            return False
        return bool(network and dataset and len(network.layers) > 2 and _number_names(dataset))

    @staticmethod
    def focuses(dataset: Dataset) -> dict[int, str]:
        """Along one input, the output to add up; over more than two, the pair to map."""
        names, targets = _number_names(dataset), dataset.features[1]
        if len(names) == 1:
            return dict(enumerate(short(n) for one in targets for n in one.labels or [one.name]))
        pairs = {key: f"{names[i]}, {names[j]}" for key, (i, j) in _pairs(dataset).items()}
        return {-1: tr("Most influential")} | (pairs if len(names) > 2 else {})

    def show(self, scene: Assessment) -> bool:
        self.scene, problem, focus = scene, scene.problem, scene.focus or 0
        assert problem.network
        x = scene.model.weights[problem.network.places]
        # By the weights that the run ends with, so that the inputs stay the same as it plays.
        end = x if scene.end is None else scene.end
        if pair := _pairs(scene.dataset).get(focus):
            over = [self.inputs_of(problem)[k] for k in pair]
        else:
            over = self.influential(problem, end)
        is_new = self.take(problem, over, max(focus, 0), [x, end])
        self.put(x)
        return is_new
