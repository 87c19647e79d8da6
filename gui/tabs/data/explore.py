"""What Your data offers under Explore."""

from functools import partial

from core.base.i18n import tr
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.plots.canvas import RedrawQueue
from gui.tabs.data.case_panel import CasePanel
from gui.tabs.side_panels import Offer
from gui.tabs.study_panel import study_offers
from gui.tabs.surface.step_panel import StepPanel
from gui.tabs.surface.sweep_panel import SweepPanel
from gui.tabs.surface.theory_panel import TheoryPanel


def data_offers(editor: Editor, redraws: RedrawQueue, exporter: Exporter) -> dict[str, Offer]:
    parts = editor, redraws, exporter
    return {
        "case": Offer(tr("Try a case"), partial(CasePanel, editor)),
        "inspector": Offer(tr("Step inspector"), partial(StepPanel, *parts)),
        "theory": Offer(tr("Theory"), partial(TheoryPanel, *parts)),
        "sweep": Offer(tr("Parameter sweep"), partial(SweepPanel, *parts)),
        **study_offers(*parts),
    }
