"""Group strings by pattern: the string with every ASCII digit replaced by 0."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .._column_values import factorize_objects

MAX_PATTERN_LENGTH = 100
PATTERN_CACHE_SIZE = 8192

_ZERO = ord("0")
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


@dataclass(eq=False)
class PatternGroup:
    """The strings that differ only in their ASCII digits."""

    pattern: str
    indices: NDArray[np.intp]  # of the strings in the column's values
    strings: list[str]

    @cached_property
    def digits(self) -> NDArray[np.uint8]:
        """The ASCII codes of the digits, of shape (string count, digit count)."""
        is_digit = np.frombuffer(_encode_utf8(self.pattern), np.uint8) == _ZERO
        characters = np.frombuffer(_encode_utf8("".join(self.strings)), np.uint8)
        return characters.reshape(len(self.strings), -1).compress(is_digit, axis=1)

    def parse_integers(self, digit_range: range) -> NDArray[np.int64]:
        """Parse the digits in `digit_range` of each string as one integer."""
        digits = self.digits[:, digit_range.start : digit_range.stop] - _ZERO
        return digits @ 10 ** np.arange(len(digit_range))[::-1]


def _encode_utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def mask_digits(text: str) -> str:
    """Return the pattern of one string."""
    return _encode_utf8(text).translate(_DIGITS_TO_ZERO).decode(errors="surrogatepass")


def group_by_pattern(
    strings: list[str], indices: NDArray[np.intp]
) -> list[PatternGroup]:
    """`indices` contains each string's index in the column's values."""
    patterns = factorize_objects(
        [_encode_utf8(text).translate(_DIGITS_TO_ZERO) for text in strings]
    )
    order = patterns.get_row_codes().argsort(stable=True)
    sorted_strings = np.array(strings, object)[order].tolist()
    ends = patterns.count_values().cumsum().tolist()
    return [
        PatternGroup(
            mask_digits(sorted_strings[start]),
            indices[order[start:end]],
            sorted_strings[start:end],
        )
        for start, end in pairwise([0, *ends])
    ]
