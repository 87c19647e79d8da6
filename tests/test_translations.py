import re

import numpy as np
import polib
import pytest

from catalogue import FOLDERS, messages, translations
from core import RESOURCES
from core.base import i18n


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_message_is_translated_with_the_same_placeholders(folder):
    known = translations(folder)
    wanted = {(context, text) for context, *texts in messages() for text in texts if text}
    assert known.keys() == wanted, "run: ./run packaging/tools/catalogue.py"
    for (_, source), text in known.items():
        assert text, source
        assert set(re.findall(r"{\w+}", text)) == set(re.findall(r"{\w+}", source)), source


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_help_page_is_translated(folder):
    pages = [
        {p.name for p in (RESOURCES / "help" / code).iterdir()} for code in ("en", folder.name)
    ]
    assert pages[0] == pages[1]


@pytest.mark.parametrize(
    ("code", "expected"),
    [("en", "0 runs, 1 run, 21 runs"), ("es", "0 corridas, 1 corrida, 21 corridas")],
)
def test_a_count_takes_the_form_of_its_number(monkeypatch, code, expected):
    monkeypatch.setattr(i18n, "_language", code)
    counts = (i18n.tr_count("{n} run", "{n} runs", n, n=n) for n in np.array([0, 1, 21]))
    assert ", ".join(counts) == expected
    assert i18n.tr("") == i18n.tr_lab("") == ""


def test_the_catalogue_chooses_the_form(monkeypatch, tmp_path):
    file = polib.POFile()
    file.metadata = {"Plural-Forms": "nplurals=3; plural=(n == 1 ? 0 : n == 2 ? 1 : 2);"}
    forms = dict(enumerate(["one", "a pair", "several"]))
    file.append(polib.POEntry(msgid="run", msgid_plural="runs", msgstr_plural=forms))
    (tmp_path / "translations/xx").mkdir(parents=True)
    file.save(str(tmp_path / "translations/xx/core.po"))
    monkeypatch.setattr(i18n, "RESOURCES", tmp_path)
    monkeypatch.setattr(i18n, "_language", "xx")
    assert [i18n.tr_count("run", "runs", n) for n in (1, 2, 3)] == list(forms.values())
