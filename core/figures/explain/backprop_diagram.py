"""The network's diagram with one step's numbers on it."""

from core.base import notation
from core.base.i18n import N_
from core.base.palette import DOWNHILL, INK
from core.explain.layer_values import LayerValues
from core.figures.runs.badges import Place
from core.figures.runs.diagram import Diagram, Mapped


def _short(value: float) -> str:
    return notation.true_minus(notation.number(value, 4))


class BackpropDiagram(Diagram):
    key = "backpropagation"
    title = N_("Forwards and backwards")
    page_size = (5.6, 2.4)
    margins = 60.0, 80.0
    most_named = 12
    widest_gap, bias_room = 72.0, 74.0

    def show(self, scene: LayerValues) -> bool:  # type: ignore[override]
        self.layer_values = scene
        return super().show(scene)

    def highlighted(self, scene: Mapped) -> set[str]:
        return set()

    def key_of(self) -> object:
        return self.layer_values

    def weight_text(self, name: str) -> str:
        change = self.layer_values.changes.get(name)
        return (
            notation.symbol(name)
            if change is None
            else f"Δ{notation.symbol(name)}\n{_short(change)}"
        )

    def bias_shift(self, index: int, count: int) -> Place:
        return (0.0, 32.0) if count == 1 else (-30.0, -23.0 if index else 23.0)

    def end_text(self, layer: int, index: int, symbol: str) -> str:
        value = self.layer_values.of_layer(self.layer_values.a, layer)[index]
        error = f"\ne = {_short(self.layer_values.errors[index])}" if layer else ""
        return f"{symbol} = {_short(value)}{error}"

    def annotate(self, layer: int, index: int, at: Place, is_last: bool) -> None:
        n, a, s = (
            self.layer_values.of_layer(v, layer)[index]
            for v in (self.layer_values.n, self.layer_values.a, self.layer_values.s)
        )
        top = at[1] + (-18 if is_last else 31)
        for line, (text, colour) in enumerate(
            ((f"n = {_short(n)}", INK), (f"a = {_short(a)}", INK), (f"s = {_short(s)}", DOWNHILL))
        ):
            self._text((at[0] + 5, top - 8.5 * line), text, "left", fontsize=7, color=colour)
