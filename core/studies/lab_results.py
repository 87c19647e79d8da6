"""A whole lab's results, each computed when it is first asked for."""

from typing import Any

from core.lab.guide import hides_setting
from core.lab.model import Lab
from core.studies.stopped import Stopped
from core.studies.study import R, Study, studies_in


class LabResults:
    def __init__(self, lab: Lab, stopped: Stopped | None = None, is_whole: bool = False) -> None:
        """They leave out what the lab hides, unless they are to be whole."""
        self.hidden = () if is_whole else lab.guide.hidden
        self.stopped = stopped.copy() if stopped else Stopped()
        self.lab = self.stopped.without_their_repeats(lab)
        self._results: dict[tuple[str, int], Any] = {}

    def of(self, study: Study[Any, R], index: int) -> R:
        """A study's result on the experiment at this position."""
        if (study.key, index) not in self._results:
            experiment, seed = self.lab.experiments[index], self.lab.seed
            places, kept = study.jobs(experiment, seed), self.stopped.of(study, experiment, seed)
            parts = kept | study.compute(self.lab, experiment, sorted(places.keys() - kept.keys()))
            in_order = {place: parts[place] for place in places}
            whole = study.result(experiment, seed, in_order)
            self._results[study.key, index] = study.concealing(whole, self.hidden)
        result: R = self._results[study.key, index]
        return result

    def as_json(self, index: int) -> dict[str, Any]:
        experiment = self.lab.experiments[index]
        entry: dict[str, Any] = {"name": experiment.name}
        for study in studies_in(experiment, self.hidden):
            study.add_json(self.of(study, index), entry)
        for own in (*entry.get("runs", ()), *entry.get("multistarts", ())):
            if "runs" in self.hidden:
                own["method"] = None
            if "settings" in own:
                shown = (key for key in own["settings"] if not hides_setting(self.hidden, key))
                own["settings"] = {key: own["settings"][key] for key in shown}
        return entry
