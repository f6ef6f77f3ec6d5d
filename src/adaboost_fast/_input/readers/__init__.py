"""Read arrays, sparse matrices and data frames, with one module per library."""

from .base import Matrix, TableReader, check_not_empty
from .dispatch import create_frame_reader, create_reader, get_series_reader
from .numpy import is_core_array, read_array, to_array
from .rows import count_rows, take_rows

__all__ = [
    "Matrix",
    "TableReader",
    "check_not_empty",
    "count_rows",
    "create_frame_reader",
    "create_reader",
    "get_series_reader",
    "is_core_array",
    "read_array",
    "take_rows",
    "to_array",
]
