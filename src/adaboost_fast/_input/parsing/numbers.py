"""Parse numbers with separators, signs and units, such as `(1,234.50)` or `74 bhp`."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
lazy from babel.numbers import NumberFormatError, parse_decimal

from .locales import find_currency_symbol
from .patterns import PATTERN_CACHE_SIZE, PatternGroup

# By decimal mark: the group separator, and the locales that define valid groups.
_GROUPING_CONVENTIONS = {".": (",", ("en_US", "en_IN")), ",": (".", ("de_DE",))}
_UNICODE_TO_ASCII = str.maketrans(
    "\N{MINUS SIGN}\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}"
    "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}",
    "--'   ",
)
# Prefix, mantissa, exponent and suffix. The point of "Rs.100" belongs to the prefix.
_NUMBER_PARTS = re.compile(
    r"([^0]*?)((?:(?<!\w)[.,])?0(?:[0.,' ]*0)?)([eE][-+]?0+)?(.*)"
)
_INEQUALITY_SIGNS = "<>=\N{LESS-THAN OR EQUAL TO}\N{GREATER-THAN OR EQUAL TO}~"
_UNIT_SIGNS = "%\N{PER MILLE SIGN}\N{DEGREE SIGN}/'\""
_MAX_UNIT_LENGTH = 16


@dataclass(frozen=True)
class NumberPattern:
    """The components of a number's pattern, with every digit replaced by 0."""

    mantissa: str
    exponent: str
    is_negative: bool
    unit: str  # "m0" for "m2"
    is_currency: bool
    has_suffix: bool
    may_be_label: bool  # such as "5+" or "4G"


@lru_cache(PATTERN_CACHE_SIZE)
def parse_number_pattern(pattern: str) -> NumberPattern | None:
    """Split a pattern into its components; return None if it is not a number."""
    if not (parts := _NUMBER_PARTS.fullmatch(pattern.translate(_UNICODE_TO_ASCII))):
        return None
    prefix, mantissa, exponent, suffix = parts.groups("")
    minus_count = prefix.count("-")
    if "(" in prefix and ")" in suffix:
        prefix, suffix = prefix.replace("(", "", 1), suffix.replace(")", "", 1)
        minus_count += 1
    suffix = "" if suffix == "." else suffix.removeprefix(",-").removeprefix(".-")
    minus_count += suffix.endswith("-")
    is_inequality = suffix.startswith("+") or prefix.startswith(
        tuple(_INEQUALITY_SIGNS)
    )
    has_uppercase_suffix = suffix[:1].isupper()
    prefix = prefix.strip(f"{_INEQUALITY_SIGNS}+- ")
    suffix = suffix.removeprefix("+").removesuffix("-").strip()
    # A prefix other than a currency indicates a code, such as "A12" or "store 7".
    currency = find_currency_symbol(prefix) if prefix else ""
    if minus_count > 1 or currency is None:
        return None
    suffix_currency = None if currency else find_currency_symbol(suffix)
    if suffix and not suffix_currency and not _is_unit(suffix):
        return None
    singular_suffix = suffix.removesuffix("s") if len(suffix) > 3 else suffix
    return NumberPattern(
        mantissa,
        exponent,
        is_negative=minus_count == 1,
        unit=suffix_currency or f"{currency} {singular_suffix}".strip(),
        is_currency=bool(suffix_currency or (currency and not suffix)),
        has_suffix=bool(suffix),
        may_be_label=is_inequality or has_uppercase_suffix,
    )


def _is_unit(text: str) -> bool:
    name = text.removesuffix("0")  # the exponent in "m2"
    return (
        0 < len(name) <= _MAX_UNIT_LENGTH
        and (name[0].isalpha() or name[0] in _UNIT_SIGNS)
        and (name == text or name.endswith(("m", "ft")))
        and "0" not in name
        and name.count(" ") <= 1
    )


@lru_cache(PATTERN_CACHE_SIZE)
def _count_decimals(mantissa: str, decimal_mark: str) -> int | None:
    """Return None if the separators are invalid for `decimal_mark`."""
    integer_part, _, decimals = mantissa.partition(decimal_mark)
    if decimals.strip("0") or len(set(integer_part) - {"0"}) > 1:
        return None
    if not integer_part.strip("0"):
        return len(decimals)
    separator, locales = _GROUPING_CONVENTIONS[decimal_mark]
    example = integer_part.translate(str.maketrans("0 '", f"1{separator}{separator}"))
    for locale in locales:
        try:
            parse_decimal(example, locale, strict=True)
        except NumberFormatError, ArithmeticError:
            continue
        return len(decimals)
    return None


def parse_number_group(
    group: PatternGroup, decimal_mark: str
) -> NDArray[np.float64] | None:
    """Return NaN for each invalid string, or None if the pattern is invalid."""
    pattern = parse_number_pattern(group.pattern)
    if pattern is None:
        return None
    decimal_count = _count_decimals(pattern.mantissa, decimal_mark)
    if decimal_count is None:
        return None
    digits, digit_count = group.digits, pattern.mantissa.count("0")
    # Rewrite the strings as float literals, which NumPy parses with correct rounding.
    point_index = digit_count - decimal_count
    template = f"{'0' * point_index}.{'0' * decimal_count}{pattern.exponent}".encode()
    characters = np.empty((len(digits), len(template)), np.uint8)
    characters[:] = np.frombuffer(template, np.uint8)
    is_digit = characters[0] == ord("0")
    characters[:, is_digit] = digits[:, : template.count(b"0")]
    with np.errstate(over="ignore"):  # The core raises on the resulting infinity.
        values = characters.view(f"S{characters.shape[1]}")[:, 0].astype(np.float64)
    has_group_separator = len(pattern.mantissa) > digit_count + (decimal_count > 0)
    if has_group_separator:  # The comma in "0,123" cannot be a thousands separator.
        values[digits[:, 0] == ord("0")] = np.nan
    if pattern.unit.endswith("0"):  # "m2" and "m3" share a pattern, but not a unit.
        values[digits[:, -1] != digits[0, -1]] = np.nan
    return -values if pattern.is_negative else values


def get_unit(group: PatternGroup) -> str:
    """Return the unit of a group of numbers, or "" if they have none."""
    pattern = parse_number_pattern(group.pattern)
    assert pattern is not None
    return pattern.unit.replace("0", chr(group.digits[0, -1]))
