"""Reading a network whose patterns are in the lab file."""

from functools import partial

import numpy as np

from core.base.i18n import tr
from core.compiled import Matrix
from core.datasets.data import GeneratedPatterns, GivenPatterns, Patterns
from core.problems.loss import ERROR, Loss
from core.problems.network.network import Network, read_layers, read_network, read_transfer
from core.settings.parameters import Parameter, Settings
from core.settings.toml_section import Section

KEYS: tuple[str, ...] = ("layers", "transfer", "weights", "free", "inputs", "targets")
PARAMETERS: tuple[Parameter, ...] = (ERROR,)


def read_parts(section: Section, settings: Settings) -> tuple[Network, Patterns, Loss]:
    """Without `targets`, it learns its own response at the nominal weights."""
    layers = read_layers(section)
    transfer = read_transfer(section, len(layers) - 1)
    inputs = section.matrix("inputs", layers[0])
    network = read_network(section, layers, transfer, needs_weights="targets" not in section)
    targets = section.matrix("targets", layers[-1], len(inputs)) if "targets" in section else None
    loss = Loss(settings["error"])
    if not loss.is_squared:
        _check_cross_entropy(section, transfer[-1], targets)
    if targets is not None:
        return network, GivenPatterns(inputs, targets), loss
    return network, GeneratedPatterns(inputs, partial(network.response, network.start(0))), loss


def _check_cross_entropy(section: Section, last_transfer: str, targets: Matrix | None) -> None:
    if last_transfer not in ("softmax", "logsig"):
        section.reject("error", tr("it needs softmax or logsig in the last layer"))
    if targets is not None:
        sums_fit = last_transfer == "logsig" or np.allclose(targets.sum(1), 1, 0, 1e-9)
        if not (sums_fit and targets.min() >= 0 and targets.max() <= 1):
            section.reject("targets", tr("cross-entropy needs probabilities as targets"))
