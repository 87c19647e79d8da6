"""Keys as TOML, under headings and in an order of the caller's choice."""

from collections.abc import Iterable, Mapping
from typing import Any

import rtoml

from core.base.i18n import tr
from core.settings.toml_section import Section

# A heading, and the keys under it.
Stated = tuple[str, dict[str, Any]]
_DEEPEST = 8


def as_text(sections: Iterable[Stated]) -> str:
    # Section by section, since the library would put a problem after its runs.
    return "\n".join("\n".join([heading, *_pairs(keys), ""]).lstrip() for heading, keys in sections)


def _pairs(keys: Mapping[str, Any]) -> list[str]:
    return [
        f"{rtoml.dumps({key: 0})[:-2]}{_value(value)}"
        for key, value in keys.items()
        if value is not None
    ]


def _value(value: Any) -> str:
    # The library would give a table a heading of its own, at the top level.
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list | tuple) and any(isinstance(one, Mapping) for one in value):
        return f"[{', '.join(map(_value, value))}]"
    return rtoml.dumps({"v": value}, none_value=None)[4:-1]


def as_read(value: Any) -> Any:
    """As it would come back from a file: with lists for tuples, and no key that is None."""
    if isinstance(value, Mapping):
        return {key: as_read(one) for key, one in value.items() if one is not None}
    return [*map(as_read, value)] if isinstance(value, list | tuple) else value


def savable(section: Section) -> dict[str, Any]:
    """Its keys, which are kept unread, and must be fit to be saved again."""
    if not _is_plain(section.values, _DEEPEST):
        section.fail(tr("expected only texts, numbers and lists of them"))
    return dict(section.values)


def _is_plain(value: Any, depth: int) -> bool:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return depth > 0 and all(_is_plain(item, depth - 1) for item in items)
    return isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**63)
