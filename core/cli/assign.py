"""The command that checks a master's key and writes the students' copy."""

import argparse
from pathlib import Path
from typing import Any

from core.base.errors import InputError
from core.base.files import protect
from core.base.i18n import tr, tr_count
from core.base.streams import tell
from core.cli.running import open_lab
from core.export.assignment import write_assignment
from core.grading.checking import USUAL_VARIANTS, check_key
from core.lab.table_changes import change_notices
from core.settings.parameters import Number
from core.settings.toml_section import Section

_VARIANTS = Number("--variants", "", USUAL_VARIANTS, low=1, high=10_000, whole=True, help="")


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser(
        "assign", help=tr("check a master's key, and write the students' copy")
    )
    add = parser.add_argument
    add("master", metavar="MASTER", help=tr("a lab file with its key, or a built-in lab's name"))
    add("--out", metavar="FILE", type=Path, required=True, help=tr("the lab file to write"))
    add("--variants", metavar="N", type=int, default=USUAL_VARIANTS,
        help=tr("how many variants to try the key on"))  # fmt: skip
    add("--force", action="store_true", help=tr("write it even if the key has faults"))
    parser.set_defaults(action=_assign)


def _assign(options: argparse.Namespace) -> None:
    most = Section({_VARIANTS.key: options.variants}).setting(_VARIANTS)
    path, master = open_lab(options.master)
    protect(master.inputs(path), [options.out])
    check = check_key(master, most)
    for notice in change_notices(master):
        tell(notice)
    for fault in check.faults:
        text = check.describe(fault)
        tell(text if fault.is_grave else tr("Warning: {text}", text=text))
    if not (check.is_sound or options.force):
        raise InputError(tr("Nothing was written. Mend the key, or add --force."))
    tables = write_assignment(master, path, options.out)
    tried = len(check.variants)
    print(
        tr_count("The key was tried on {n} variant.", "The key was tried on {n} variants.",
                 tried, n=tried),
        tr("Wrote {path}.", path=options.out),
    )  # fmt: skip
    if tables:
        print(tr("Hand out with it: {tables}.", tables=", ".join(one.name for one in tables)))
