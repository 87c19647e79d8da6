"""A student's runs, taken onto the master's own problem, and held to its locks."""

from collections.abc import Iterator
from dataclasses import replace

from core.base.errors import InputError
from core.base.i18n import tr
from core.grading.bench import Bench
from core.grading.tasks import TOO_LONG
from core.grading.work import Keys
from core.lab.model import MAX_RUNS, RunSpec
from core.lab.questions import OWN
from core.lab.rule_section import DRAFT
from core.lab.run_section import read_run
from core.lab.templates import drawn, leaves
from core.methods.rule.method import CONSTANTS, RULE
from core.settings.toml_section import Context, Section

# Characters in all of a student's runs, beyond which reading them would be slow.
MOST_TEXT = 100_000


def entries(bench: Bench, setup: Keys) -> Iterator[RunSpec | InputError]:
    """Each run that is switched on, or why it cannot be taken."""
    try:
        sections = Section(setup, context=Context(seed=bench.lab.seed)).tables("run", MAX_RUNS)
        if sum(len(one) for _, one in leaves(setup.get("run")) if isinstance(one, str)) > MOST_TEXT:
            raise InputError(tr(TOO_LONG))
    except InputError as error:
        yield error
        return
    unread = ("sweep", DRAFT, *(["start"] if bench.question.key.task.start != OWN else []))
    for section in sections:
        if section.values.get("enabled") is not False:
            section.values = {k: one for k, one in section.values.items() if k not in unread}
            try:
                yield allowed(bench, read_run(drawn(section, bench.lab.values)[0], bench.problem))
            except InputError as error:
                yield error


def _locks(bench: Bench) -> set[str]:
    return {*bench.lab.guide.locked, *bench.lab.guide.hidden}


def allowed(bench: Bench, run: RunSpec) -> RunSpec:
    """What is locked is as in the master's run of that method, or else as in a new run."""
    locks = _locks(bench)
    alike = [one for one in bench.experiment.runs if one.method_key == run.method_key]
    if "runs" in locks and not alike:
        raise InputError(tr("the lab does not let a run be added"))
    # Of several, the one that it differs least from.
    given = max(alike, key=lambda one: _likeness(one, run, locks), default=None)
    usual = given.settings if given else run.method.defaults()
    if RULE in locks and run.method_key == RULE:
        if not given:
            raise InputError(tr("the lab does not let a run be added"))
        run = replace(run, settings={k: run.settings.get(k, usual[k]) for k in usual})
    settings = {
        key: usual.get(key, one) if _is_locked(key, locks) and (given or "." not in key) else one
        for key, one in run.settings.items()
    }
    return replace(run, settings=settings, start=None if "start" in locks else run.start)


def _is_locked(key: str, locks: set[str]) -> bool:
    return key in locks or (CONSTANTS in locks and key.startswith(f"{CONSTANTS}."))


def _likeness(given: RunSpec, run: RunSpec, locks: set[str]) -> tuple[int, bool]:
    locked = (key for key in given.settings if _is_locked(key, locks))
    return -sum(run.settings.get(k) != given.settings[k] for k in locked), given.name == run.name
