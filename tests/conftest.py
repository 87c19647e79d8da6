import os

import pytest

# Real widgets, but no display needed. Set QT_QPA_PLATFORM=xcb to watch.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from core.all_kernels import all_kernels
from core.base import i18n
from core.compiled.backend import store


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    for build in store.start_building(all_kernels()):
        build.result()


@pytest.fixture(autouse=True)
def english():
    i18n.set_language("en")
