"""Translation, for the window and for `core` alike, from gettext catalogues."""

import gettext
import io
import locale
import os
import sys
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from core import RESOURCES

T = TypeVar("T")

LANGUAGES = {"en": "English", "es": "Español"}

_language = "en"


def language() -> str:
    return _language


def set_language(code: str) -> None:
    """Take a code such as `es` or `es_MX.UTF-8`; a language Ladera lacks gives English."""
    global _language
    _language = code[:2].lower() if code[:2].lower() in LANGUAGES else "en"


def system_language() -> str:
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if code := os.environ.get(variable):
            return code
    if sys.platform == "win32":
        import ctypes

        # The low bits name the language, whatever the country; 0x400 picks its main variant.
        primary = ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF
        return locale.windows_locale.get(0x400 | primary, "en")
    return locale.getlocale()[0] or "en"


def list_separator() -> str:
    """Windows' own setting. It is `;` beside a decimal point in Peru, among other places."""
    if sys.platform == "win32":
        import ctypes

        # The user's locale, with their changes to it; 0x0C is LOCALE_SLIST.
        text = ctypes.create_unicode_buffer(8)
        ctypes.windll.kernel32.GetLocaleInfoEx(None, 0x0C, text, len(text))
        return text.value
    return ","


def tr(message: str, /, **values: object) -> str:
    """The message in the current language, with its {placeholders} filled in."""
    text = _catalogue(_language).gettext(message) if message else ""
    return text.format(**values) if values else text


def tr_count(one: str, many: str, number: float, /, **values: object) -> str:
    """`tr` of the form that the language's catalogue gives for a whole number."""
    return _catalogue(_language).ngettext(one, many, int(number)).format(**values)


def tr_lab(text: str) -> str:
    """A title or name from a lab: translated if it comes from a built-in lab, else unchanged."""
    return _catalogue(_language).pgettext("lab", text)


def N_(message: str) -> str:
    """Mark a message for the catalogue where it is declared; `tr` translates it when shown."""
    return message


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    catalogue = gettext.NullTranslations()
    if code != "en":
        import polib

        for file in (RESOURCES / "translations" / code).glob("*.po"):
            compiled = polib.pofile(str(file), encoding="utf-8").to_binary()
            catalogue.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled)))
    return catalogue


def load_catalogues() -> None:
    """Ahead of a change of language."""
    for code in LANGUAGES:
        _catalogue(code)


def in_language(code: str, job: Callable[[], T]) -> T:
    """For a helper process, which starts out in English."""
    set_language(code)
    return job()
