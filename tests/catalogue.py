"""The messages that need translating. Run it to add new ones to the catalogues and drop old ones:

uv run python -m tests.catalogue
"""

import ast
import tomllib

import polib

from core import RESOURCES
from core.base.i18n import LANGUAGES
from core.lab import labfile

FOLDERS = [RESOURCES / "translations" / code for code in LANGUAGES if code != "en"]


def messages():
    """(context, text) → the catalogue file that it belongs in."""
    found = {}
    for package in ("core", "gui"):
        for source in sorted((RESOURCES.parent / package).rglob("*.py")):
            for node in ast.walk(ast.parse(source.read_text("utf-8"))):
                match node:
                    case ast.Call(ast.Name("tr" | "N_"), [ast.Constant(text), *_]):
                        found.setdefault((None, text), package)
                    case ast.Call(
                        ast.Name("tr_count"), [ast.Constant(one), ast.Constant(many), *_]
                    ):
                        found.setdefault((None, one), package)
                        found.setdefault((None, many), package)
    for path in labfile.builtin_labs().values():
        for text in _names(tomllib.loads(path.read_text("utf-8"))):
            found["lab", text] = "labs"
    return found


def _names(table):
    yield from (table[key] for key in ("title", "name") if key in table)
    for value in table.values():
        for item in value if isinstance(value, list) else []:
            if isinstance(item, dict):
                yield from _names(item)


def translations(folder):
    entries = (entry for file in folder.glob("*.po") for entry in polib.pofile(str(file)))
    return {(entry.msgctxt, entry.msgid): entry.msgstr for entry in entries}


def update(folder, known):
    files = {}
    for (context, text), name in sorted(messages().items(), key=lambda item: item[0][1]):
        entry = polib.POEntry(msgctxt=context, msgid=text, msgstr=known.get((context, text), ""))
        files.setdefault(name, polib.POFile(wrapwidth=100)).append(entry)
    for name, file in files.items():
        file.metadata = {"Language": folder.name, "Content-Type": "text/plain; charset=UTF-8"}
        file.save(str(folder / f"{name}.po"))


if __name__ == "__main__":
    for language in FOLDERS:
        update(language, translations(language))
