"""The errors a user can cause, in words a user can act on."""

import errno

from core.base.i18n import N_, tr

_CAUSES = {
    errno.EACCES: N_("permission is denied, or another program has it open"),
    errno.EPERM: N_("permission is denied, or another program has it open"),
    errno.EROFS: N_("the drive is read-only"),
    errno.ENOSPC: N_("the disk is full"),
    errno.ENOENT: N_("there is no such file or folder"),
    errno.EISDIR: N_("it is a folder, not a file"),
    errno.ENOTDIR: N_("part of the path is a file, not a folder"),
    errno.EEXIST: N_("a file of that name is in the way"),
    errno.ENAMETOOLONG: N_("the name is too long"),
}


class InputError(ValueError):
    """Bad input. The message is one translated line that names the cause."""


def cannot_read(error: OSError) -> InputError:
    return InputError(tr("Cannot read {path}: {cause}.", path=error.filename, cause=_cause(error)))


def cannot_write(error: OSError) -> InputError:
    return InputError(tr("Cannot write {path}: {cause}.", path=error.filename, cause=_cause(error)))


def _cause(error: OSError) -> str:
    return tr(_CAUSES[error.errno]) if error.errno in _CAUSES else str(error.strerror)
