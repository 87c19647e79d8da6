"""The students' copy of a master, with its tables beside it."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from core.base.errors import InputError
from core.base.files import protect
from core.base.i18n import tr
from core.export.plan import carry_out
from core.export.table_copies import plan_tables, tables_beside
from core.lab import labfile
from core.lab.model import Lab
from core.lab.variants import students_copy


def write_assignment(
    master: Lab, master_file: Path | None, out: Path, copy: Callable[[Lab], Lab] = students_copy
) -> list[Path]:
    """Returns the tables that must be handed out with it. Raises InputError."""
    if master.set_aside:
        raise InputError(master.set_aside[0].reason)
    lab, tables = tables_beside(copy(master), out)
    plan = plan_tables(tables)
    plan[out] = partial(labfile.save, lab)
    protect(master.inputs(master_file), plan)
    if _holds_a_key(out):
        raise InputError(
            tr("{name} holds a key, so it may be a master. Nothing was written: choose another "
               "name.", name=out.name)
        )  # fmt: skip
    carry_out(plan)
    return list(tables)


def _holds_a_key(path: Path) -> bool:
    with suppress(InputError):
        # A practice lab's copy has one too, and is made to be replaced by the next.
        return (
            os.path.isfile(path) and (lab := labfile.load(path)).has_key and not lab.guide.is_copy
        )
    return False
