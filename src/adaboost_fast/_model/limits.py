"""Size limits, set by the integer types of the compiled core."""

MAX_ROW_COUNT = 1_000_000_000
MAX_FEATURE_COUNT = 100_000_000
MAX_CLASS_COUNT = 65_535


def check_limit(count: int, limit: int, description: str) -> None:
    if count > limit:
        raise ValueError(f"Got {count:,} {description}, but the limit is {limit:,}.")
