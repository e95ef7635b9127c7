"""Formatting of tables and times for a terminal."""

import unicodedata
from collections.abc import Sequence
from datetime import datetime


def format_table(rows: Sequence[Sequence[object]], indent: str = "") -> list[str]:
    """Format each of `rows` as one line. Columns that contain an integer are right-aligned."""
    columns = [_format_column(values) for values in zip(*rows, strict=True)]
    return [(indent + "  ".join(cells)).rstrip() for cells in zip(*columns, strict=True)]


def format_single_line(text: str, max_length: int = 400) -> str:
    """Collapse the whitespace of `text`, and truncate it to `max_length` characters."""
    text = " ".join(text.split())
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def format_local_time(timestamp: str) -> str:
    """Format the ISO 8601 `timestamp` in the local time zone."""
    return datetime.fromisoformat(timestamp).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def _format_column(values: Sequence[object]) -> list[str]:
    """Format `values` as cells of equal display width."""
    cells = [_format_cell(value) for value in values]
    widths = [_measure_display_width(cell) for cell in cells]
    column_width = max(widths)
    is_numeric = any(isinstance(value, int) for value in values)
    padded_cells = []
    for cell, width in zip(cells, widths, strict=True):
        padding = " " * (column_width - width)
        padded_cells.append(padding + cell if is_numeric else cell + padding)
    return padded_cells


def _format_cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else format_single_line(str(value))


def _measure_display_width(text: str) -> int:
    """Count terminal columns: wide and full-width characters take two."""
    return sum(2 if unicodedata.east_asian_width(char) in ("W", "F") else 1 for char in text)
