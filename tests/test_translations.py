import re

import pytest

from core import RESOURCES
from tests.catalogue import FOLDERS, messages, translations


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_message_is_translated_with_the_same_placeholders(folder):
    known = translations(folder)
    assert known.keys() == messages().keys(), "run: uv run python -m tests.catalogue"
    for (_, source), text in known.items():
        assert text, source
        assert set(re.findall(r"{\w+}", text)) == set(re.findall(r"{\w+}", source)), source


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_help_page_is_translated(folder):
    pages = [
        {p.name for p in (RESOURCES / "help" / code).iterdir()} for code in ("en", folder.name)
    ]
    assert pages[0] == pages[1]
