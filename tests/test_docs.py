import re
from collections import defaultdict
from functools import cache
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

import catalogue
from core import RESOURCES
from core.lab import labfile
from core.methods import METHODS
from core.studies.runs.results import solve
from reference_page import PAGE, page

ROOT = RESOURCES.parent
DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.rglob("*.md"))]
TRANSLATED = [page for name in ("student", "instructor") for page in sorted(DOCS.glob(f"{name}/*"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def twin_of(page):
    return DOCS / "es" / page.relative_to(DOCS)


@cache
def tokens(page):
    blocks = MarkdownIt("js-default").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def inside(page, kind):
    """The text of each element of a kind."""
    found, is_open = [], False
    for token in tokens(page):
        if token.type in (f"{kind}_open", f"{kind}_close"):
            is_open = token.nesting > 0
            found += [""] * is_open
        elif is_open and token.type in ("text", "code_inline", "softbreak"):
            found[-1] += token.content or " "
    return found


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in inside(page, "heading")}


def links(page):
    addresses = [one.attrs.get("href") or one.attrs.get("src") for one in tokens(page)]
    addresses += re.findall(r'<img src="(.*?)"', page.read_text("utf-8"))
    for address in filter(None, addresses):
        if not address.startswith("https:"):
            path, _, anchor = unquote(address).partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def window_names(page):
    return [name for path in inside(page, "strong") for name in path.split(" → ")]


@cache
def spanish_names():
    """By their English, without accelerators, ellipses or counts."""

    def bare(text):
        return re.sub(r"&|…$| \(\{count\}\)$", "", text)

    names = defaultdict(set)
    for (_, text), spanish in catalogue.translations(RESOURCES / "translations" / "es").items():
        names[bare(text)].add(bare(spanish))
    return dict(names)


def test_the_parameter_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == page(), "run: ./run packaging/tools/reference_page.py"


def test_the_lab_file_example_runs():
    text = re.search(r"```toml\n(.*?)```", (PAGE.parent / "lab-file.md").read_text("utf-8"), re.S)[
        1
    ]
    (experiment,) = labfile.loads(text).experiments
    assert solve(experiment, 0).results[0].ending.shape == "minimum"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_and_picture_is_linked():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert {file for file in DOCS.rglob("*.*") if file.name[0] != "."} - linked == set()


@pytest.mark.parametrize("page", TRANSLATED, ids=name_of)
def test_the_spanish_page_is_whole(page):
    """It has the same headings, paragraphs, items and cells, and the same code."""

    def outline(page):
        return [(one.type, one.tag) for one in tokens(page) if one.block]

    def code(page):
        return [one.content for one in tokens(page) if one.type in ("fence", "code_inline")]

    assert outline(twin_of(page)) == outline(page)
    assert code(twin_of(page)) == code(page)
    assert [target for target, _ in links(twin_of(page)) if target.parent.name == "en"] == []


@pytest.mark.parametrize("page", TRANSLATED, ids=name_of)
def test_bold_names_are_those_of_the_window(page):
    for english, spanish in zip(window_names(page), window_names(twin_of(page)), strict=True):
        assert spanish in spanish_names()[english]


def test_the_help_describes_every_method():
    text = (RESOURCES / "help" / "en" / "methods.md").read_text("utf-8")
    assert re.findall(r"^## (.*)", text, re.M) == [method.title for method in METHODS.values()]
