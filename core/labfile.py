"""Lab files: TOML in, a Lab out, and back."""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import rtoml

from core import RESOURCES, guide
from core.data.source import relative_to
from core.errors import InputError, cannot_read, cannot_write
from core.files import decode, replacing
from core.i18n import tr
from core.lab import MAX_MULTISTARTS, MAX_NOTES, MAX_RUNS, RESTARTS, SEED, Experiment, Lab, RunSpec
from core.methods import METHODS, Method
from core.multistart.spec import MAX_POINTS, SAMPLING, STARTS, MultiStart, Starts
from core.parameters import Number, Settings
from core.problems import Problem, TableNetwork, read_problem
from core.section import Context, Section, nearest, quoted
from core.sweep.spec import MEASURE, POINTS, Sweep, sweepable
from core.view import RANGE_RULE, View

FORMAT = 1
SUFFIX = ".ladera"
MAX_BYTES = 8 * 2**20
MAX_EXPERIMENTS = 100

_PAPER = (
    Number("paper_iterations", "", None, low=0, high=1e12, whole=True, help=""),
    Number("paper_seconds", "", None, low=0, help=""),
)


def builtin_labs() -> dict[str, Path]:
    """By name, the paper's first."""
    paths = sorted((RESOURCES / "labs").glob(f"*{SUFFIX}"))
    return {path.stem: path for path in sorted(paths, key=lambda p: p.stem[:6] != "paper-")}


def find_lab(name: str) -> Path:
    """A file, or else a built-in lab."""
    path, builtin = Path(name), builtin_labs()
    if name in builtin and not path.is_file():
        return builtin[name]
    if not path.suffix and not os.path.exists(path):
        raise InputError(
            tr(
                "There is no file or built-in lab {name}; the nearest built-in one is {nearest}.",
                name=quoted(name),
                nearest=quoted(nearest(name, builtin)),
            )
        )
    return path


def load(path: Path) -> Lab:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise cannot_read(error) from error
    try:
        if len(data) > MAX_BYTES:
            raise InputError(tr("a lab file may have up to {size} MB", size=MAX_BYTES >> 20))
        if (text := decode(data)) is None:
            raise InputError(tr("it is not a text file"))
        return loads(text, path.absolute().parent)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error


def loads(text: str, folder: Path | None = None) -> Lab:
    top = Section(_parse(text))
    version = top.required("format")
    if type(version) is not int or version < 1:
        top.reject("format", tr("expected format = {version}", version=FORMAT))
    if version > FORMAT:
        top.reject("format", tr("this lab needs a newer Ladera"))
    top.allow(["format", "title", "seed", "experiment", "author", "notes", *guide.KEYS])
    top.context = Context(folder or Path.cwd(), top.setting(SEED))
    sections = top.tables("experiment", MAX_EXPERIMENTS)
    if not sections:
        top.fail(tr("a lab needs at least one [[experiment]] section"))
    experiments = tuple(_read_experiment(section, n) for n, section in enumerate(sections, 1))
    notes = top.text("notes", longest=MAX_NOTES)
    return Lab(
        top.text("title"),
        top.setting(SEED),
        experiments,
        guide.read_guide(top),
        top.text("author"),
        notes,
    )


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        lines = text.split("\n")
        found = re.search(r"at line (\d+)", str(error))
        number = int(found[1]) if found else len(text.rstrip().split("\n"))
        line = lines[number - 1].strip()
        hint = tr("check its quotes, brackets and = sign, and that no key is repeated")
        if re.search(r"[^\S \t]|[“”‘’−]", lines[number - 1].rstrip("\r")):
            hint = tr("it has a special space, quote or dash, as word processors make; retype it")
        elif re.search(r"=\s*[+-]?\d+,\d", line):
            hint = tr("a lab file needs a decimal point, not a comma")
        raise InputError(
            tr("line {number}, {line}, is not valid TOML: {hint}",
               number=number, line=quoted(line), hint=hint)
        ) from error  # fmt: skip


def _read_experiment(section: Section, number: int) -> Experiment:
    section.allow(["name", "problem", "run", "view", "multistart"])
    problem = read_problem(section.table("problem"))
    return Experiment(
        name=section.text("name") or f"experiment-{number}",
        problem=problem,
        runs=tuple(_read_run(run, problem) for run in section.tables("run", MAX_RUNS)),
        view=_read_view(section.table("view"), problem) if "view" in section else None,
        multistarts=tuple(
            _read_multistart(one, problem) for one in section.tables("multistart", MAX_MULTISTARTS)
        ),
    )


def _read_method(section: Section, problem: Problem, own_keys: list[str]) -> tuple[str, Settings]:
    method = METHODS[section.word("method", METHODS)]
    section.allow(["method", *own_keys, *(parameter.key for parameter in method.all_parameters)])
    if section.flag("enabled", True) and (obstacle := method.obstacle(problem)):
        section.reject("method", obstacle)
    return method.key, section.settings(method.all_parameters)


def _read_run(section: Section, problem: Problem) -> RunSpec:
    own_keys = [
        "name",
        "start",
        "enabled",
        "sweep",
        *["restarts"] * isinstance(problem, TableNetwork),
        *(parameter.key for parameter in _PAPER),
    ]
    method_key, settings = _read_method(section, problem, own_keys)
    start = tuple(section.vector("start", problem.size).tolist()) if "start" in section else None
    name, enabled = section.text("name"), section.flag("enabled", True)
    run = RunSpec(
        method_key, settings, name, start, enabled, **section.settings((*_PAPER, RESTARTS))
    )
    return _with_sweep(run, section.table("sweep"), problem) if "sweep" in section else run


def _with_sweep(run: RunSpec, section: Section, problem: Problem) -> RunSpec:
    section.allow(["vary", "low", "high", "log", "points", "measure"])
    if not (known := sweepable(run.method, run.settings)):
        section.fail(tr("this run has no number to vary"))
    keys = section.words("vary", known, distinct=True)
    if len(keys) > 2:
        section.reject("vary", tr("expected one or two names"))
    usual = Sweep.usual(problem, run.method, run.settings, list(keys))
    axes = list(usual.axes)
    for side in ("low", "high"):
        if side in section:
            bounds = section.vector(side, len(keys)).tolist()
            axes = [replace(axis, **{side: at}) for axis, at in zip(axes, bounds, strict=True)]
    if any(key in section for key in ("low", "high", "log")):
        logs = section.words("log", keys) if section.values.get("log", []) != [] else ()
        axes = [replace(axis, log=axis.key in logs) for axis in axes]
    sweep = Sweep(tuple(axes), section.setting(POINTS) or usual.points, section.setting(MEASURE))
    try:
        return replace(run, sweep=sweep).checked(problem)
    except InputError as error:
        section.fail(f"low, high: {error}")


def _read_multistart(section: Section, problem: Problem) -> MultiStart:
    own_keys = ["name", "sampling", "starts", "low", "high", "points"]
    method_key, settings = _read_method(section, problem, own_keys)
    usual, size = Starts.usual(problem), problem.size
    low, high = (
        tuple(section.vector(key, size).tolist()) if key in section else default
        for key, default in (("low", usual.low), ("high", usual.high))
    )
    sampling = section.setting(SAMPLING) or ("points" if "points" in section else usual.sampling)
    if "sampling" not in section and sampling == "nguyen-widrow" and "low" in section:
        sampling = "latin-hypercube"
    rows = section.values.get("points")
    points = (
        section.matrix("points", size).tolist()
        if rows or (rows is None and sampling == "points")
        else []
    )
    if len(points) > MAX_POINTS:
        section.reject("points", tr("the limit for this problem is {most}", most=MAX_POINTS))
    starts = Starts(
        sampling, section.setting(STARTS) or usual.count, low, high, tuple(map(tuple, points))
    )
    try:
        starts = (starts if "starts" in section else starts.fitted(problem)).checked(problem)
    except InputError as error:
        section.fail(str(error))
    return MultiStart(method_key, settings, starts, section.text("name"))


def _read_view(section: Section, problem: Problem) -> View:
    section.allow(["axes", "low", "high"])
    names = section.words("axes", problem.names) if "axes" in section else problem.names[:2]
    if len(set(names)) != min(2, problem.size) or len(names) > 2:
        section.reject("axes", tr("expected two different free parameters"))
    axes = problem.names.index(names[0]), problem.names.index(names[-1])
    view = View.checked(axes, *(section.vector(key, 2).tolist() for key in ("low", "high")))
    if view is None:
        section.reject("high", tr(RANGE_RULE))
    return view


def save(lab: Lab, path: Path) -> None:
    data = dumps(lab, path.absolute().parent).encode()
    if len(data) > MAX_BYTES:
        raise InputError(tr("a lab file may have up to {size} MB", size=MAX_BYTES >> 20))
    try:
        with replacing(path) as file:
            file.write(data)
    except OSError as error:
        raise cannot_write(error) from error


def dumps(lab: Lab, folder: Path | None = None) -> str:
    top = {"format": FORMAT, "title": lab.title, "seed": lab.seed, **guide.guide_keys(lab.guide)}
    sections = [("", top | {"author": lab.author or None, "notes": lab.notes or None})]
    if lab.guide.instructions:
        sections.append(("[instructions]", dict(lab.guide.instructions)))
    for experiment in lab.experiments:
        sections += experiment_sections(experiment, folder)
    # Section by section, since the library would put a problem after its runs.
    return "\n".join(
        f"{heading}\n{rtoml.dumps(keys, none_value=None)}".lstrip() for heading, keys in sections
    )


def experiment_sections(
    experiment: Experiment, folder: Path | None = None
) -> Iterator[tuple[str, dict[str, Any]]]:
    problem, view = experiment.problem, experiment.view
    yield "[[experiment]]", {"name": experiment.name}
    yield (
        "[experiment.problem]",
        {"kind": problem.kind} | relative_to(problem.source, folder) | problem.settings,
    )
    if view:
        axes = [problem.names[i] for i in view.axes]
        yield "[experiment.view]", {"axes": axes, "low": view.low, "high": view.high}
    active = experiment.active_runs()
    for index, run in enumerate(experiment.runs):
        yield "[[experiment.run]]", _run_keys(replace(run, enabled=index in active))
        if run.sweep:
            yield "[experiment.run.sweep]", _sweep_keys(run.sweep)
    for multistart in experiment.multistarts:
        yield "[[experiment.multistart]]", _multistart_keys(multistart)


def _method_keys(method: Method, settings: Settings) -> dict[str, Any]:
    """Every setting in force is written, so that a later change of default cannot alter a lab."""
    return {"method": method.key} | {
        parameter.key: settings[parameter.key]
        for parameter in method.all_parameters
        if parameter.applies(settings) or settings[parameter.key] != parameter.default
    }


def _run_keys(run: RunSpec) -> dict[str, Any]:
    return {
        "name": run.name or None,
        **_method_keys(run.method, run.settings),
        "start": run.start,
        "restarts": run.restarts if run.restarts > 1 else None,
        "enabled": None if run.enabled else False,
        **{parameter.key: getattr(run, parameter.key) for parameter in _PAPER},
    }


def _multistart_keys(multistart: MultiStart) -> dict[str, Any]:
    starts = multistart.starts
    return {
        "name": multistart.name or None,
        **_method_keys(multistart.method, multistart.settings),
        "sampling": starts.sampling,
        "starts": starts.count,
        "low": starts.low,
        "high": starts.high,
        "points": starts.points if starts.points or starts.sampling == "points" else None,
    }


def _sweep_keys(sweep: Sweep) -> dict[str, Any]:
    return {
        "vary": [axis.key for axis in sweep.axes],
        "low": [axis.low for axis in sweep.axes],
        "high": [axis.high for axis in sweep.axes],
        "log": [axis.key for axis in sweep.axes if axis.log],
        "points": sweep.points,
        "measure": sweep.measure,
    }
