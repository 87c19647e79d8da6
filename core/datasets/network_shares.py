r"""Which network folders a lab may read a table from.

Merely looking at \\host\share makes Windows log in to that host, so a lab from a stranger must not
choose one. All of this works on the text of a path.
"""

import ntpath
import os
from contextlib import suppress
from pathlib import Path

_LIST = "shares.txt"


def share_of(path: object) -> str:
    r"""\\host\share, in lower case; empty for a path on this computer."""
    text = str(path).replace("/", "\\").lower()
    if not text.startswith("\\\\"):
        return ""
    # Under a prefix such as \\?\UNC, `..` can climb into another host.
    return text if ".." in text.split("\\") else ntpath.splitdrive(text)[0] or text


def known_shares(state_folder: Path) -> frozenset[str]:
    """The user's home, and those that the user has taken a table from."""
    shares = {share_of(os.environ.get(name, "")) for name in ("HOMESHARE", "USERPROFILE")}
    with suppress(OSError):
        shares.update((state_folder / _LIST).read_text("utf-8", "replace").splitlines())
    return frozenset(shares - {""})


def remember_share(state_folder: Path, share: str) -> None:
    if share not in known_shares(state_folder):
        with suppress(OSError):
            state_folder.mkdir(parents=True, exist_ok=True)
            with (state_folder / _LIST).open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"{share}\n")
