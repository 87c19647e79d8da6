"""A trained network as a function that runs without Ladera, in Python or in MATLAB and Octave."""

from pathlib import Path

from core.base.errors import InputError
from core.base.files import write_bytes
from core.base.i18n import tr
from core.problems.network.saved_model import Model
from core.studies.training.functions.language import Language
from core.studies.training.functions.matlab import Matlab
from core.studies.training.functions.python import Python

LANGUAGES: dict[str, Language] = {one.suffix: one for one in (Python(), Matlab())}


def language_of(path: Path) -> Language:
    """Raises InputError unless a function can be run from a file of this name."""
    if (language := LANGUAGES.get(path.suffix)) is None:
        raise InputError(
            tr("{name} should end in .py for Python, or in .m for MATLAB and Octave.",
               name=path.name)
        )  # fmt: skip
    if (usable := language.usable_path(path)) != path:
        raise InputError(
            tr("A function cannot be run from a file called {name}. Call it {other}.",
               name=path.name, other=usable.name)
        )  # fmt: skip
    return language


def write_function(model: Model, path: Path) -> None:
    text = language_of(path).source(model, path.stem)
    write_bytes(text.encode(), path)
