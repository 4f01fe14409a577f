"""Output files that are replaced whole or not at all."""

import errno
import os
import shutil
import uuid
from pathlib import Path


def write_whole(path: str | os.PathLike[str], data: str | bytes) -> None:
    """Write `data` to `path`, which keeps its old content if anything fails.

    Text is written as UTF-8. A new file gets the usual permissions, an existing one keeps its own,
    and a symbolic link is followed.

    Raises
    ------
    OSError
        If the file cannot be written. The error names `path`.
    """
    content = data.encode() if isinstance(data, str) else data
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(content)  # A pipe or a device must not be replaced by a file.
        else:
            _replace(Path(os.path.realpath(target)), content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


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
