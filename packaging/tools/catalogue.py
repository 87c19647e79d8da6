"""The messages that need translating. Run it to add new ones to the catalogues and drop old ones:

./run packaging/tools/catalogue.py
"""

import ast
import sys
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polib

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from core import RESOURCES
from core.base.i18n import LANGUAGES
from core.lab import labfile

FOLDERS = [RESOURCES / "translations" / code for code in LANGUAGES if code != "en"]
# How many forms a language gives a count, and gettext's rule for choosing among them.
PLURAL_FORMS = {"es": (2, "(n != 1)")}

# A context, or the number of a plural form past the second; and the English.
Key = tuple[str | int | None, str]


def messages() -> dict[tuple[str | None, str, str], str]:
    """(context, text, its plural if it has one) → the catalogue file that it belongs in."""
    found: dict[tuple[str | None, str, str], str] = {}
    for package in ("core", "gui"):
        for source in sorted((RESOURCES.parent / package).rglob("*.py")):
            for node in ast.walk(ast.parse(source.read_text("utf-8"))):
                match node:
                    case ast.Call(ast.Name("tr" | "N_"), [ast.Constant(str(text)), *_]):
                        found.setdefault((None, text, ""), package)
                    case ast.Call(
                        ast.Name("tr_count"), [ast.Constant(str(one)), ast.Constant(str(many)), *_]
                    ):
                        found.setdefault((None, one, many), package)
    for path in labfile.builtin_labs().values():
        for text in _names(tomllib.loads(path.read_text("utf-8"))):
            found["lab", text, ""] = "labs"
    # A catalogue has one entry for a text, and a count's entry serves its singular too.
    for context, text, plural in list(found):
        if plural:
            found.pop((context, text, ""), None)
    return found


def _names(table: dict[str, Any]) -> Iterator[str]:
    yield from (table[key] for key in ("title", "name") if key in table)
    for key, value in table.items():
        # A question's own runs are never shown.
        for item in value if isinstance(value, list) and key != "question" else []:
            if isinstance(item, dict):
                yield from _names(item)


def _forms(folder: Path, text: str, plural: str) -> list[Key]:
    """A key for each form of a count. Those past the second have the English plural too."""
    count, _ = PLURAL_FORMS[folder.name]
    keys: list[Key] = [(None, text), (None, plural), *((form, plural) for form in range(2, count))]
    return keys[:count]


def translations(folder: Path) -> dict[Key, str]:
    """(context, English) → its translation, with a count's forms listed one by one."""
    known: dict[Key, str] = {}
    for entry in (entry for file in folder.glob("*.po") for entry in polib.pofile(str(file))):
        if entry.msgid_plural:
            for form, key in enumerate(_forms(folder, entry.msgid, entry.msgid_plural)):
                known[key] = entry.msgstr_plural.get(form, "")
        else:
            known[entry.msgctxt, entry.msgid] = entry.msgstr
    return known


def update(folder: Path, known: Mapping[Key, str]) -> None:
    files: dict[str, polib.POFile] = {}
    for (context, text, plural), name in sorted(messages().items(), key=lambda item: item[0][1]):
        entry = polib.POEntry(msgctxt=context, msgid=text, msgid_plural=plural)
        if plural:
            forms = (known.get(key, "") for key in _forms(folder, text, plural))
            entry.msgstr_plural = dict(enumerate(forms))
        else:
            entry.msgstr = known.get((context, text), "")
        files.setdefault(name, polib.POFile(wrapwidth=100)).append(entry)
    for name, file in files.items():
        file.metadata = {
            "Language": folder.name,
            "Content-Type": "text/plain; charset=UTF-8",
            "Plural-Forms": "nplurals={}; plural={};".format(*PLURAL_FORMS[folder.name]),
        }
        file.save(str(folder / f"{name}.po"))


if __name__ == "__main__":
    for language in FOLDERS:
        update(language, translations(language))
