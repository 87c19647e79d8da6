"""From what a tab shows to a pin, and back."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from core.base.i18n import tr
from core.lab.answers import Pin
from core.lab.variants import pin_of
from gui.controls.playback import PlaybackBar
from gui.controls.widgets import Picker
from gui.plots.canvas import Canvas
from gui.plots.pane import Pane, SwitchingPane
from gui.tabs.side_panels import SidePanels

if TYPE_CHECKING:
    from gui.tabs.tab import Tab


def pins_of(tab: "Tab") -> Iterator[tuple[str, Pin]]:
    """One for each plot in view that a report can draw, with its title. The largest is first."""
    from core.figures.pinned import pin_plot

    editor, document, playback = tab.editor, tab.editor.document, tab.findChild(PlaybackBar)
    if editor.index is None:
        return
    # A run that was stopped must not go on for ever in the report.
    lab = document.lab.with_experiment(editor.index, editor.experiment)
    lab = document.stopped.ending_there(document.stopped.without_their_repeats(lab))
    experiment, at = lab.experiments[editor.index], playback.position if playback else math.inf
    shown = [one for one in tab.findChildren(Canvas) if one.isVisible() and one.scene is not None]
    for canvas in sorted(shown, key=lambda one: -one.width() * one.height()):
        pin = pin_plot(experiment, canvas.kind, canvas.scene, editor.selected, at, lab.guide.hidden)
        if pin:
            subject = canvas.plot.subject() if canvas.plot else ""
            yield " · ".join(filter(None, (canvas.heading, subject))), pin
    yield tr("Only the settings"), pin_of(experiment, run=editor.selected)


def bring_into_view(tab: "Tab", pin: Pin) -> None:
    """The pinned plot, once the tab has the pinned experiment's results."""
    from core.figures.pinned import named_in

    study, key, choice = named_in(pin)
    if key and (panels := tab.findChild(SidePanels)):
        panels.open(study if study in panels.offers else "")
        panels.refresh()
    for switch in tab.findChildren(SwitchingPane):
        if (place := switch.picker.findData(key)) >= 0:
            switch.picker.activated.emit(place)
    for pane in (one for one in tab.findChildren(Pane) if choice and one.canvas.kind.key == key):
        for picker in pane.findChildren(Picker):
            if (place := picker.findData(int(choice) if choice.isdecimal() else choice)) >= 0:
                picker.setCurrentIndex(place)
                picker.activated.emit(place)
    if playback := tab.findChild(PlaybackBar):
        playback.go_to(math.inf if pin.iteration is None else pin.iteration)
