"""Keys of an experiment that are written with variables, such as `amplitude = "{A}"`.

An experiment holds plain numbers, and beside them the templates that they came from. A template is
written back for as long as its key has the value that was drawn, so an edit needs to know nothing
of it.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from core.base.errors import InputError
from core.lab.braces import in_formula, in_prose, names_in
from core.lab.calculation import Values
from core.lab.toml_text import as_read
from core.lab.variables import number_of
from core.methods.rule.method import CONSTANTS, RULE
from core.methods.rule.statements import identity
from core.settings.toml_section import Section, quoted

# The keys and positions that lead to a value, such as ("run", 0, "start", 1).
KeyPath = tuple[str | int, ...]

FORMULA_KEYS = ("formula", "target", RULE)
_PLAIN_TEXT = ("table", "table_text", "sheet", "rename", "draft")
_WHOLE = re.compile(r"\s*\{.+\}\s*")
# No key of a lab lies deeper.
_DEEPEST = 6


class Template(NamedTuple):
    # None for a key that the file left out, and whose default depends on the variant.
    text: str | None
    drawn: Any


Templates = Mapping[KeyPath, Template]


def leaves(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    if len(path) < _DEEPEST and isinstance(value, Mapping | list | tuple):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def located(keys: Any, path: KeyPath) -> tuple[KeyPath, Any]:
    """The path as these keys spell it, and the value there or None."""
    found: list[str | int] = []
    for step in path:
        if isinstance(keys, Mapping):
            if found[-1:] == [CONSTANTS]:
                step = next((key for key in keys if identity(key) == identity(str(step))), step)
            keys = keys.get(step)
        else:
            is_there = isinstance(keys, list | tuple) and isinstance(step, int) and step < len(keys)
            keys = keys[step] if is_there else None
        found.append(step)
    # A single column may be written as a plain list, and is saved as rows.
    if isinstance(path[-1], int) and isinstance(keys, list | tuple) and len(keys) == 1:
        return (*found, 0), keys[0]
    return tuple(found), keys


def changed_at(keys: Any, changes: Mapping[KeyPath, Any]) -> Any:
    """A copy with these values. A path that leads nowhere changes nothing."""
    if () in changes:
        return changes[()]
    steps: dict[Any, dict[KeyPath, Any]] = {}
    for path, value in changes.items():
        steps.setdefault(path[0], {})[path[1:]] = value
    if isinstance(keys, Mapping):
        return {**keys, **{key: changed_at(keys.get(key), own) for key, own in steps.items()}}
    if isinstance(keys, list | tuple):
        return [changed_at(one, steps[k]) if k in steps else one for k, one in enumerate(keys)]
    return keys


def drawn(
    section: Section, values: Values, number: Callable[[str], float] | None = None
) -> tuple[Section, dict[KeyPath, str]]:
    """The section with its variables' values in place, and the texts that they replaced. `number`
    works out what is between a number's braces, if that may read more than the variables."""
    changes: dict[KeyPath, Any] = {}
    texts: dict[KeyPath, str] = {}
    for path, text in leaves(section.values) if values or number else ():
        if not (isinstance(text, str) and "{" in text):
            continue
        key = "" if CONSTANTS in path else next(k for k in reversed(path) if isinstance(k, str))
        new: Any = text
        try:
            if key in FORMULA_KEYS:
                new = in_formula(text, values)
            elif key == "name":
                # Questions find an experiment by its name, so only a run's may vary.
                new = in_prose(text, values) if len(path) > 1 else text
            elif key not in _PLAIN_TEXT and (_WHOLE.fullmatch(text) or names_in(text, values)):
                # To a formula, braces are brackets, so "-{A}" is one too.
                new = number(text) if number else number_of(text, values)
        except InputError as error:
            section.fail(f"{spelling(path)} = {quoted(text)}: {error}")
        if new != text:
            changes[path], texts[path] = new, text
    if not changes:
        return section, {}
    return Section(changed_at(section.values, changes), section.place, section.context), texts


def written_back(keys: dict[str, Any], templates: Templates) -> dict[str, Any]:
    kept = {path: one.text for path, one in templates.items() if _holds(keys, path, one)}
    # The ends of a range are left out together, or not at all.
    if any(one.text is None and path not in kept for path, one in templates.items()):
        kept = {path: text for path, text in kept.items() if text is not None}
    changed: dict[str, Any] = changed_at(keys, kept)
    return changed


def without_defaults(templates: Templates) -> Templates:
    """After an edit that may have changed what a key that is left out would be."""
    return {path: one for path, one in templates.items() if one.text is not None}


def _holds(keys: Any, path: KeyPath, template: Template) -> bool:
    return bool(as_read(located(keys, path)[1]) == template.drawn)


def spelling(path: KeyPath) -> str:
    """As messages have it: run[1].start[2]."""
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in path)
    return "".join(steps).removeprefix(".")[:80]
