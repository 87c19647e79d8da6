"""Reading a network that learns a table, whose columns set the first and last layers.

F is in the units of the scaled columns; `metrics` gives results in the table's own.
"""

from dataclasses import replace

from core.base.i18n import N_, tr
from core.datasets import dataset as datasets
from core.datasets import preparing, source
from core.datasets.builtin import EXAMPLES
from core.datasets.dataset import Dataset
from core.datasets.series import settings as series
from core.datasets.series.dataset import read_dataset
from core.problems.loss import ERROR, Loss
from core.problems.network.network import (
    MAX_LAYERS,
    Network,
    check_size,
    read_layers,
    read_network,
    read_transfer,
)
from core.settings.parameters import Choice, Number, Settings
from core.settings.toml_section import Section
from core.tables import Table

DEFAULT_HIDDEN = (10,)
TITLE = N_("Table")
KEYS = (
    "layers",
    "transfer",
    "weights",
    "free",
    *source.KEYS,
    *source.ROLE_KEYS,
    *preparing.KEYS,
    *series.KEYS,
    "split",
    "hidden",
)
TASK = Choice(
    "task", N_("Task"), "auto",
    options={"auto": N_("By the target"), "classification": N_("Classification"),
             "regression": N_("Regression"), series.TASK: N_("Forecast")},
    help=N_("Text means classification, and so do a few whole numbers that behave as codes. "
            "Other numbers mean regression, or a forecast if there is only time beside them."),
)  # fmt: skip
PARAMETERS = (
    TASK,
    Choice(
        "hidden_transfer", N_("Transfer function"), "tansig",
        options={name: name for name in ("tansig", "logsig", "relu", "purelin")},
        help=N_("Of the hidden layers. The last is linear, or softmax for classes."),
    ),
    Number(
        "weight_decay", N_("Weight decay"), 1e-4, low=0, high=1e6, log=True, first=1e-7,
        help=N_("Adds this times the sum of the squared weights to F, for a smoother fit."),
    ),
    Number(
        "patience", N_("Patience"), 20, low=0, high=1e9, whole=True, step=5,
        help=N_("Stop after this many iterations (or epochs) without a lower validation "
                   "error, and go back to the best weights. 0 turns it off."),
    ),
    *datasets.PARAMETERS,
    replace(ERROR, default=None),
)  # fmt: skip


def with_example_defaults(section: Section) -> Section:
    if "example" not in section:
        return section
    defaults = EXAMPLES[section.word("example", EXAMPLES)].defaults
    return Section({**defaults, **section.values}, section.place, section.context)


def read_parts(section: Section, settings: Settings, table: Table) -> tuple[Network, Dataset, Loss]:
    dataset = read_dataset(section, table, settings["task"])
    layers = _read_layers(section, *dataset.widths)
    hidden = (settings["hidden_transfer"],) * (len(layers) - 2)
    default = (*hidden, "softmax" if dataset.classifies else "purelin")
    transfer = read_transfer(section, len(layers) - 1) if "transfer" in section else default
    has_chances = dataset.classifies and transfer[-1] in ("softmax", "logsig")
    error = settings["error"] or ("cross-entropy" if has_chances else "mean")
    loss = Loss(error, settings["weight_decay"])
    if not (loss.is_squared or has_chances):
        section.reject("error", tr("it needs classes, and softmax or logsig in the last layer"))
    return read_network(section, layers, transfer), dataset, loss


def _read_layers(section: Section, inputs: int, outputs: int) -> tuple[int, ...]:
    if "layers" in section:
        if "hidden" in section:
            section.reject("hidden", tr("give only one of {keys}", keys="layers, hidden"))
        layers = read_layers(section)
        if (layers[0], layers[-1]) != (inputs, outputs):
            section.reject(
                "layers",
                tr(
                    "these columns need [{inputs}, …, {outputs}]",
                    inputs=inputs,
                    outputs=outputs,
                ),
            )
        return layers
    hidden = section.values.get("hidden", list(DEFAULT_HIDDEN))
    if not (
        isinstance(hidden, list)
        and len(hidden) <= MAX_LAYERS - 2
        and all(type(size) is int and size > 0 for size in hidden)
    ):
        section.reject("hidden", tr("expected the hidden layers' sizes, such as [10] or [8, 8]"))
    return check_size(section, (inputs, *hidden, outputs))
