"""Month names and currency symbols from Babel's locale data, loaded on first use."""

import unicodedata
from functools import cache
from typing import Literal

lazy from babel import Locale
lazy from babel.numbers import get_currency_symbol, list_currencies

# No month name denotes different months in two of these languages.
_LANGUAGES = (
    *("en", "da", "de", "es", "fr", "id", "it"),
    *("nb", "nl", "pl", "pt", "ru", "sv", "tr"),
)
_SYMBOL_LOCALES = (*_LANGUAGES, "cs", "hu", "ms", "en_PK", "en_ZA", "de_CH")


@cache
def list_calendar_names(unit: Literal["months", "days"]) -> list[tuple[str, ...]]:
    """Return the lowercase names of each month or weekday in all `_LANGUAGES`."""
    tables = [
        getattr(Locale(language), unit)[context][width]
        for language in _LANGUAGES
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
    ]
    return [
        tuple({table[key].rstrip(".").lower() for table in tables})
        for key in sorted(tables[0])
    ]


@cache
def _load_currency_codes() -> set[str]:
    return list_currencies()


@cache
def _load_currency_abbreviations() -> set[str]:
    """Return symbols such as "kr". A single letter is more often part of a code."""
    symbols = {
        symbol.rstrip(".")
        for name in _SYMBOL_LOCALES
        for symbol in Locale.parse(name).currency_symbols.values()
    }
    return {symbol for symbol in symbols if len(symbol) > 1}


def find_currency_symbol(text: str) -> str | None:
    """Return the symbol for a currency code or symbol, and None for other strings."""
    text = text.rstrip(".")
    if not 0 < len(text) <= 4 or " " in text:
        return None
    if any(unicodedata.category(character) == "Sc" for character in text):
        return text
    if len(text) == 3 and text.isupper():
        return (
            get_currency_symbol(text, "en") if text in _load_currency_codes() else None
        )
    # Up to two ASCII characters, or three if some are not ASCII.
    is_short = len(text) > 1 and len(text) + text.isascii() <= 3
    return text if is_short and text in _load_currency_abbreviations() else None
