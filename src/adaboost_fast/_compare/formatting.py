"""Format times, ratios and tables as plain text."""

from io import StringIO

lazy from rich.console import Console
lazy from rich.table import Table


def format_seconds(seconds: float) -> str:
    """Format a duration with three digits, in s, ms or us."""
    if seconds >= 1:
        return f"{format_number(seconds)} s"
    if seconds >= 1e-3:
        return f"{format_number(seconds * 1e3)} ms"
    return f"{format_number(seconds * 1e6)} us"


def format_number(value: float) -> str:
    """Format `value` with at least three digits and no exponent."""
    decimal_count = (value < 100) + (value < 10) + (value < 1)
    return f"{value:,.{decimal_count}f}"


def render_plain_text(table: Table) -> str:
    """Render `table` with literal cells, independently of the terminal or notebook."""
    output = StringIO()
    Console(
        file=output,
        width=10_000,  # No cell wraps.
        force_terminal=False,
        force_jupyter=False,
        color_system=None,
        markup=False,
        emoji=False,
    ).print(table)
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())
