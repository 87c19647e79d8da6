"""How a model's errors on its data make up F."""

from dataclasses import dataclass

from core.base.i18n import N_, tr
from core.settings.parameters import Choice

ERROR = Choice(
    "error", N_("Performance index"), "mean",
    options={
        "mean": N_("Mean of eᵀe"),
        "sum": N_("Sum of eᵀe"),
        "half-mean": N_("Mean of ½eᵀe"),
        "cross-entropy": N_("Cross-entropy"),
    },
    help=N_("How the errors e = t − a of all the patterns make up F."),
)  # fmt: skip


@dataclass(frozen=True)
class Loss:
    # One of ERROR's options.
    name: str = "mean"
    # Times the sum of the squared weights, biases apart, is added to F.
    decay: float = 0.0

    @property
    def title(self) -> str:
        return tr(ERROR.options[self.name])

    @property
    def is_squared(self) -> bool:
        return self.name != "cross-entropy"

    @property
    def pattern_scale(self) -> float:
        """What one pattern's error is multiplied by, when it is presented alone."""
        return 0.5 if self.name == "half-mean" else 1.0

    def whole_scale(self, patterns: int) -> float:
        """What the sum of all their errors is multiplied by."""
        return 1.0 if self.name == "sum" else self.pattern_scale / patterns
