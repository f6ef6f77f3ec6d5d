"""Atomic replacement of a file."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any


def write_atomically(path: Path, buffers: Iterable[Any]) -> None:
    """After any failure, `path` has either its old contents or all of the new ones."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise ValueError(f"Cannot save to {path}, which is not a regular file.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save to {path}: its directory does not exist.")
    temporary_path = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with temporary_path.open("xb") as file:
            if path.exists():
                _copy_permissions(path.stat(), file.fileno())
            file.writelines(buffers)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
    # Syncing the directory makes the rename durable. The file has already been
    # replaced, so a directory that cannot be opened or synced is not an error.
    with suppress(OSError):
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _copy_permissions(source: os.stat_result, descriptor: int) -> None:
    """Copy the group, owner and mode. Only root may change the owner."""
    for user_id, group_id in (-1, source.st_gid), (source.st_uid, -1):
        with suppress(OSError):
            os.fchown(descriptor, user_id, group_id)
    os.fchmod(descriptor, stat.S_IMODE(source.st_mode))
