"""Output files that are replaced whole or not at all."""

import errno
import os
import shutil
import sys
import uuid
from pathlib import Path

_MOST_LINKS = 40  # as many as Linux follows


def write_whole(path: str | os.PathLike[str], data: str | bytes) -> None:
    """Write `data` to `path`, which keeps its old content if anything fails.

    Text is written as UTF-8. A new file gets the usual permissions, an existing one keeps its own,
    and a symbolic link is followed. A stream such as /dev/stdout is continued where it stands.

    Raises
    ------
    OSError
        If the file cannot be written. The error names `path`.
    """
    content = data.encode() if isinstance(data, str) else data
    target = Path(path)
    try:
        if (descriptor := _open_descriptor(target)) is not None:
            sys.stdout.flush()
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(content)
        elif target.exists() and not target.is_file():
            target.write_bytes(content)  # A pipe or a device must not be replaced by a file.
        else:
            _replace(Path(os.path.realpath(target)), content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


def _open_descriptor(target: Path) -> int | None:
    """N if `target` leads to /dev/fd/N, as /dev/stdout does: the shell has opened that file."""
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if os.path.realpath(target.parent) == descriptors and target.name.isdecimal():
            return int(target.name)
        if target.is_symlink():
            target = target.parent / target.readlink()
    return None


def _replace(target: Path, content: bytes) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    # Not tempfile, whose files only their owner can read.
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
