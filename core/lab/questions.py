"""`[[question]]`: what a student is asked, and the key by which it is marked.

The key's formulas and runs are only read when it is used, so a lab whose key is half written can
be saved and opened. `core.grading.checking` finds their mistakes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from core.base import i18n, notation
from core.base.i18n import N_, tr, tr_count
from core.lab.braces import in_prose
from core.lab.calculation import MAX_LENGTH, Values
from core.lab.guide import Texts, in_language, read_texts
from core.lab.toml_text import savable
from core.methods import METHODS
from core.methods.rule.method import RULE
from core.settings.parameters import Number, is_number
from core.settings.toml_section import Section, quoted

MAX_QUESTIONS, MAX_CHOICES, MAX_KEY_RUNS, MAX_WORDING = 100, 26, 20, 10_000
NUMBER, CHOICE, TEXT, TASK = "number", "choice", "text", "task"
KINDS = {NUMBER: N_("Number"), CHOICE: N_("Choice"), TEXT: N_("Free text"), TASK: N_("Task")}
# A task's `start`, where the student chooses it.
OWN = "own"

POINTS = Number(
    "points", N_("Points"), 1.0, low=0, high=1000, help=N_("What a right answer is worth."),
)  # fmt: skip
TOLERANCE = Number(
    "tolerance", N_("Tolerance"), 0.01, low=0, high=1, step=0.01,
    help=N_("How far an answer may be from the right one, as a share of it."),
)  # fmt: skip
ABSOLUTE = Number(
    "absolute", N_("Absolute tolerance"), 0.0, low=0, log=True,
    help=N_("An answer this near the right one is right too. For answers at or near 0."),
)  # fmt: skip


@dataclass(frozen=True)
class Task:
    """What one of the student's runs must do. All but the last three are formulas, or empty."""

    # Bring F down to this.
    below: str = ""
    # Come to this point, or within `distance` of it.
    near: str = ""
    distance: str = ""
    # Make this true of the run "student".
    test: str = ""
    # In at most so many iterations.
    within: str = ""
    # From this point, or OWN. Otherwise from where the experiment's first run starts.
    start: str = ""
    # Be a typed rule with the iterates of the run of this name.
    follows: str = ""
    # The name of a run that passes, for checking the key.
    solution: str = ""
    # The keys of those allowed; none for any.
    methods: tuple[str, ...] = ()


@dataclass(frozen=True)
class Key:
    """All that the students' copy leaves out."""

    # A formula: the number, or the right choice's position from 1. For free text, a model answer.
    answer: str = ""
    task: Task = Task()
    hint: Texts = field(default_factory=dict)
    feedback: Texts = field(default_factory=dict)
    # Those that exist only for the key, as a lab file has them.
    runs: tuple[Mapping[str, Any], ...] = ()
    multistarts: tuple[Mapping[str, Any], ...] = ()


NO_KEY = Key()


@dataclass(frozen=True)
class Question:
    id: str
    kind: str
    text: Texts
    points: float = 1.0
    # The name of the one that it is about; empty for the first.
    experiment: str = ""
    choices: tuple[Texts, ...] = ()
    tolerance: float = TOLERANCE.default
    absolute: float = 0.0
    key: Key = NO_KEY

    @property
    def has_key(self) -> bool:
        return self.key != NO_KEY


def key_run_name(run: Mapping[str, Any]) -> str:
    """What a formula calls one of the key's runs or multi-starts."""
    return str(run.get("name") or run.get("method"))


def heading_of(number: int, question: Question) -> str:
    # 1.5 is plural.
    form, count = 1 if question.points == 1 else 2, notation.number(question.points)
    points = tr_count("{count} point", "{count} points", form, count=count)
    return f"{tr('Question {number}', number=number)} · {points}"


def shown(texts: Texts, values: Values) -> str:
    """Markdown in the current language, with a variant's values."""
    return in_prose(in_language(texts), values)


_FORMULAS = ("below", "near", "distance", "test", "within", "start")
_TASK_KEYS = (*_FORMULAS, "follows", "solution", "methods")
_COMMON = ("id", "kind", "text", "points", "experiment", "hint", "feedback", "run", "multistart")
_OWN_KEYS = {
    NUMBER: ("answer", "tolerance", "absolute"),
    CHOICE: ("answer", "choices"),
    TEXT: ("answer",),
    TASK: _TASK_KEYS,
}


def read_questions(top: Section) -> tuple[Question, ...]:
    questions: dict[str, Question] = {}
    for number, section in enumerate(top.tables("question", MAX_QUESTIONS), 1):
        question = read_question(section, f"q{number}")
        if question.id.casefold() in questions:
            section.fail(tr("{name} is given twice", name=f"id = {quoted(question.id)}"))
        questions[question.id.casefold()] = question
    return tuple(questions.values())


def read_question(section: Section, usual_id: str = "q1") -> Question:
    section.allow([*_COMMON, *(key for keys in _OWN_KEYS.values() for key in keys)])
    kind = section.word("kind", KINDS) if "kind" in section else _implied_kind(section)
    for key in section.values:
        if key not in (*_COMMON, *_OWN_KEYS[kind]):
            section.reject(key, tr("it does not go with {other}", other=f'kind = "{kind}"'))
    given = section.values.get("id")
    name = str(given) if type(given) is int else section.text("id", usual_id, longest=60).strip()
    if not (name and name.isprintable()):
        section.reject("id", tr("expected a short name"))
    section.required("text")
    return Question(
        name, kind, read_texts(section, "text", MAX_WORDING), section.setting(POINTS),
        section.text("experiment"), _read_choices(section) if kind == CHOICE else (),
        section.setting(TOLERANCE), section.setting(ABSOLUTE), _read_key(section, kind),
    )  # fmt: skip


def _implied_kind(section: Section) -> str:
    kinds = (kind for kind in (TASK, NUMBER) if any(key in section for key in _OWN_KEYS[kind]))
    return CHOICE if "choices" in section else next(kinds, TEXT)


def _read_choices(section: Section) -> tuple[Texts, ...]:
    """A list of texts, or a list for each language."""
    given = section.required("choices")
    if isinstance(given, dict) and all(isinstance(one, list) for one in given.values()):
        section.table("choices").allow(i18n.LANGUAGES)
        if len({*map(len, given.values())}) > 1:
            section.reject("choices", tr("each language needs the same number of them"))
        given = [
            dict(zip(given, texts, strict=True)) for texts in zip(*given.values(), strict=True)
        ]
    if not (isinstance(given, list) and 2 <= len(given) <= MAX_CHOICES):
        section.reject("choices", tr("expected a list of 2 to {most} texts", most=MAX_CHOICES))
    options = ({"choices": str(one) if is_number(one) else one} for one in given)
    return tuple(read_texts(Section(one, section.place), "choices", 1000) for one in options)


def _formula(section: Section, key: str) -> str:
    """A number or a list may be written without quotes."""

    def text(value: Any) -> str:
        if not (is_number(value) or isinstance(value, str)):
            section.reject(key, tr("expected a formula in quotes"))
        return str(value)

    given = section.values.get(key, "")
    if isinstance(given, list):
        return f"[{', '.join(map(text, given))}]"
    return section.text(key, longest=MAX_LENGTH).strip() if isinstance(given, str) else text(given)


def _read_key(section: Section, kind: str) -> Key:
    is_limited = section.values.get("methods", []) != []
    task = Task(
        **{key: _formula(section, key) for key in _FORMULAS},
        follows=section.text("follows"),
        solution=section.text("solution"),
        methods=section.words("methods", [*METHODS, RULE]) if is_limited else (),
    )
    runs, multistarts = (
        tuple(savable(one) for one in section.tables(key, MAX_KEY_RUNS))
        for key in ("run", "multistart")
    )
    answer = (
        section.text("answer", "", MAX_WORDING) if kind == TEXT else _formula(section, "answer")
    )
    hint, feedback = (read_texts(section, key, MAX_WORDING) for key in ("hint", "feedback"))
    return Key(answer, task, hint, feedback, runs, multistarts)


def _stated(texts: Texts) -> Any:
    return texts.get("en", "") if {*texts} <= {"en"} else dict(texts)


def question_keys(question: Question) -> dict[str, Any]:
    """As `read_question` takes them."""
    key = question.key
    own = {
        "choices": [*map(_stated, question.choices)],
        "answer": key.answer or None,
        **{name: getattr(key.task, name) or None for name in _TASK_KEYS},
        "methods": list(key.task.methods) or None,
        "tolerance": question.tolerance,
        "absolute": question.absolute or None,
    }
    keys = {
        "id": question.id,
        "kind": question.kind,
        "text": _stated(question.text),
        "experiment": question.experiment or None,
        "points": question.points,
        **{name: own[name] for name in own if name in _OWN_KEYS[question.kind]},
        "hint": _stated(key.hint) or None,
        "feedback": _stated(key.feedback) or None,
        "run": [*map(dict, key.runs)] or None,
        "multistart": [*map(dict, key.multistarts)] or None,
    }
    return {name: value for name, value in keys.items() if value is not None}
