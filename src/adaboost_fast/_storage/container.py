"""The bytes of a model file: a JSON document and arrays, with one checksum."""

import json
import os
import re
import stat
import struct
import sys
import zlib
from math import prod
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from .._input import check_condition
from .atomic_write import write_atomically
from .migrations import migrate_document
from .state import FORMAT_VERSION, SAVED_NODE_DTYPE, check_version

MAGIC = b"\x89ADABST\n"
# Magic bytes, format version, CRC-32 of the body, JSON header size and file size.
PREFIX = struct.Struct("<8sIIQQ")
ALIGNMENT = 16

_FILE_NODE_DTYPE = SAVED_NODE_DTYPE.newbyteorder("<")
_DTYPE_PATTERN = re.compile(r"[<|][biufSU][1-9]\d{0,8}|<[mM]8\[\d{0,9}[A-Za-z]{1,2}\]")
_MAX_NDIM = 8


def write_container(path: Path, document: Any, arrays: list[NDArray[Any]]) -> None:
    arrays = [
        np.asarray(array, array.dtype.newbyteorder("<"), order="C") for array in arrays
    ]
    descriptors = [
        {"type": _format_dtype(array.dtype), "shape": array.shape} for array in arrays
    ]
    header = json.dumps({"arrays": descriptors, "model": document}, allow_nan=False)
    header_bytes = header.encode()
    buffers: list[Any] = []
    for buffer in header_bytes, *(array.reshape(-1).view(np.uint8) for array in arrays):
        buffers += buffer, bytes(-len(buffer) % ALIGNMENT)
    checksum = 0
    for buffer in buffers:
        checksum = zlib.crc32(buffer, checksum)
    file_size = PREFIX.size + sum(map(len, buffers))
    prefix = PREFIX.pack(MAGIC, FORMAT_VERSION, checksum, len(header_bytes), file_size)
    write_atomically(path, [prefix, *buffers])


def read_container(path: Path) -> tuple[Any, list[NDArray[Any]]]:
    """Return the document and the arrays. The file's size bounds allocations."""
    with path.open("rb") as file:
        prefix = file.read(PREFIX.size)
        if not prefix.startswith(MAGIC):
            raise ValueError("It is not a file that a model's `save` wrote.")
        check_condition(len(prefix) == PREFIX.size, "the file is truncated")
        _, version, checksum, header_size, file_size = PREFIX.unpack(prefix)
        check_version(version)
        body = _read_body(file, file_size - PREFIX.size)
    actual_size = PREFIX.size + len(body)
    check_condition(
        actual_size <= file_size, f"the file is too long: expected {file_size:,} bytes"
    )
    check_condition(
        actual_size == file_size,
        f"the file is truncated: expected {file_size:,} bytes, got {actual_size:,}",
    )
    check_condition(
        zlib.crc32(body.data) == checksum and header_size <= len(body),
        "the file does not match its checksum",
    )
    header = json.loads(body[:header_size].tobytes())
    arrays = _view_arrays(body, header_size, header["arrays"])
    migrate_document(header["model"], version)
    return header["model"], arrays


def _read_body(file: BinaryIO, expected_size: int) -> NDArray[np.uint8]:
    """Read to the end of the file, or stop once `expected_size` is exceeded."""
    status = os.fstat(file.fileno())
    if stat.S_ISREG(status.st_mode):
        count = max(0, min(status.st_size, expected_size + 1))
        return np.fromfile(file, np.uint8, count)
    body = bytearray()  # The size of a pipe is unknown.
    while len(body) <= expected_size and (chunk := file.read(1 << 20)):
        body += chunk
    return np.frombuffer(body, np.uint8)


def _view_arrays(
    body: NDArray[np.uint8], header_size: int, descriptors: list[dict[str, Any]]
) -> list[NDArray[Any]]:
    arrays, stop, file_size = [], header_size, PREFIX.size + len(body)
    for descriptor in descriptors:
        dtype, shape = _parse_dtype(descriptor["type"]), descriptor["shape"]
        check_condition(
            len(shape) <= _MAX_NDIM
            and all(type(size) is int and 0 <= size <= file_size for size in shape),
            "an array's shape is out of range",
        )
        start = _align_offset(stop)
        stop = start + prod(shape) * dtype.itemsize
        check_condition(stop <= len(body), "an array is larger than the file")
        arrays.append(body[start:stop].view(dtype).reshape(shape))
        if dtype.kind == "U":
            check_condition(
                (body[start:stop].view("<u4") <= sys.maxunicode).all(),
                "a string has an invalid code point",
            )
    check_condition(len(body) == _align_offset(stop), "the file has trailing bytes")
    return arrays


def _align_offset(offset: int) -> int:
    return offset + -offset % ALIGNMENT


def _format_dtype(dtype: np.dtype[Any]) -> str:
    return "node" if dtype == _FILE_NODE_DTYPE else dtype.str


def _parse_dtype(name: str) -> np.dtype[Any]:
    if name == "node":
        return _FILE_NODE_DTYPE
    check_condition(_DTYPE_PATTERN.fullmatch(name), "an array has an unknown type")
    return np.dtype(name)
