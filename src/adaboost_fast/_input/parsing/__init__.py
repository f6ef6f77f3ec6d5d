"""Parse strings that contain numbers, dates, times of day or durations.

Babel and dateutil take tens of microseconds per string, so they only parse patterns:
strings with every digit replaced by 0. A column has few distinct patterns. NumPy then
converts the digits of all strings that share a pattern.
"""

from .dates import DEFAULT_FIRST_YEAR
from .formats import (
    CONVERSION_HINT,
    FORMAT_DESCRIPTIONS,
    FormatError,
    TextFormat,
    infer_format,
    parse_column,
)

__all__ = [
    "CONVERSION_HINT",
    "DEFAULT_FIRST_YEAR",
    "FORMAT_DESCRIPTIONS",
    "FormatError",
    "TextFormat",
    "infer_format",
    "parse_column",
]
