import re

import pytest

from core import RESOURCES
from core.lab import labfile
from core.methods import METHODS
from core.studies.runs.results import solve
from reference_page import PAGE, page

PAGES = [RESOURCES.parent / "README.md", *PAGE.parents[1].rglob("*.md")]


def test_the_parameter_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == page(), "run: ./run packaging/tools/reference_page.py"


def test_the_lab_file_example_runs():
    text = re.search(r"```toml\n(.*?)```", (PAGE.parent / "lab-file.md").read_text("utf-8"), re.S)[
        1
    ]
    (experiment,) = labfile.loads(text).experiments
    assert solve(experiment, 0).results[0].ending.shape == "minimum"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_help_describes_every_method():
    text = (RESOURCES / "help" / "en" / "methods.md").read_text("utf-8")
    assert re.findall(r"^## (.*)", text, re.M) == [method.title for method in METHODS.values()]
