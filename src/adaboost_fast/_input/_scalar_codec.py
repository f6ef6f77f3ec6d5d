"""Lossless JSON encoding of scalars, for saved categories and estimator parameters."""

import math
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from ._scalars import MAX_EXACT_INTEGER

_MICROSECOND = timedelta(microseconds=1)

# (encoder, decoder) by type. datetime precedes date, which is its base class.
_CODECS: dict[type, tuple[Callable[[Any], str], Callable[[str], Any]]] = {
    int: (str, int),
    float: (repr, float),
    Decimal: (str, Decimal),
    bytes: (bytes.hex, bytes.fromhex),
    datetime: (datetime.isoformat, datetime.fromisoformat),
    date: (date.isoformat, date.fromisoformat),
    time: (time.isoformat, time.fromisoformat),
    timedelta: (
        lambda value: str(value // _MICROSECOND),
        lambda text: int(text) * _MICROSECOND,
    ),
}
SCALAR_TYPES = frozenset(_CODECS)
SCALAR_TAGS = frozendict({cls.__name__: cls for cls in _CODECS})


def is_json_scalar(value: Any) -> bool:
    """Return True if strict JSON preserves both the type and the value."""
    cls = type(value)
    return (
        value is None
        or cls in {bool, str}
        or (cls is int and abs(value) <= MAX_EXACT_INTEGER)
        or (cls is float and math.isfinite(value))
    )


def encode_scalar(value: Any) -> tuple[str, str]:
    """Return (tag, text) for an instance of one of `SCALAR_TYPES`."""
    cls = next(cls for cls in _CODECS if isinstance(value, cls))
    encode, _ = _CODECS[cls]
    return cls.__name__, encode(value)


def decode_scalar(tag: str, text: str) -> Any:
    """Invert `encode_scalar`. `tag` must be in `SCALAR_TAGS`."""
    _, decode = _CODECS[SCALAR_TAGS[tag]]
    return decode(text)
