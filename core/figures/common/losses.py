"""Names for what F is, where methods minimise different things on one problem."""

from core.base.i18n import tr
from core.figures.common.scene import RunsScene
from core.methods import Method
from core.problems import Problem


def loss_of(problem: Problem, method: Method | None = None) -> str:
    """What a method minimises, or else the problem's own F. Empty where that cannot differ."""
    loss = (method.surface(problem) if method else problem).loss
    if not (loss and problem.dataset and problem.dataset.classifies):
        return ""
    return tr("squared error") if loss.is_squared else tr("cross-entropy")


def loss_notes(scene: RunsScene) -> list[str]:
    """Which F a surface shows: that of the run in front."""
    method = scene.runs.experiment.runs[scene.featured[0]].method if scene.featured else None
    return [f"F: {loss}"] if (loss := loss_of(scene.problem, method)) else []


def marked(name: str, *losses: str) -> str:
    """A name with the losses that it stands for."""
    known = " / ".join(dict.fromkeys(filter(None, losses)))
    return f"{name} ({known})".strip() if known else name
