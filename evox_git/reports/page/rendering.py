"""Render the page. Jinja escapes all text, and the content policy allows only the page's script."""

import base64
import hashlib
import os
from collections.abc import Mapping, Sequence
from datetime import date
from importlib.resources import files

import jinja2

from evox_git.errors import InputError
from evox_git.files import write_atomically
from evox_git.reports.effect.wording import describe_sample, list_comparison_rows
from evox_git.reports.labels import (
    ACTIVITY_LABELS,
    ATTENTION_LABELS,
    RECURRENCE_LABELS,
    format_percent,
)
from evox_git.reports.results import Report, ReportScope

_GENERATOR_TAG = b'<meta name="generator" content="evox report">'
_CHARTED_COUNTERS = {
    ReportScope.PERSONAL: ("errors", "injections", "hits", "negations"),
    ReportScope.TEAM: ("deposits", "approvals", "hits", "negations"),
}


def write_page(path: str, report: Report, genes: Sequence[Mapping[str, object]]) -> None:
    """Write `report` and the searchable list of `genes` to `path`, replacing only a report."""
    if not _can_replace(path):
        raise InputError(f"{path} exists and is not an evox report.", "Give --html another path.")
    # A personal report contains private genes and error text.
    mode = 0o666 if report["scope"] == ReportScope.TEAM else 0o600
    write_atomically(path, _render_page(report, genes).encode(errors="replace"), mode)


def _can_replace(path: str) -> bool:
    """Return whether `path` is absent, an empty file or an earlier report."""
    if not os.path.isfile(path):
        return not os.path.lexists(path)
    with open(path, "rb") as file:
        head = file.read(500)
    return not head or _GENERATOR_TAG in head


def _render_page(report: Report, genes: Sequence[Mapping[str, object]]) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"percent": format_percent, "number": "{:,}".format, "day": _format_day}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    script = _read_asset("search.js")
    return environment.from_string(_read_asset("report.html")).render(
        report=report,
        genes=genes,
        labels=ACTIVITY_LABELS,
        attention_labels=ATTENTION_LABELS,
        comparison_rows=list_comparison_rows(report["effect"]),
        sample_sentences=describe_sample(report["effect"], report["scope"] == ReportScope.TEAM),
        recurrence_labels=RECURRENCE_LABELS,
        charted_counters=_CHARTED_COUNTERS[report["scope"]],
        style=_read_asset("report.css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _format_day(iso_date: str, with_year: bool) -> str:
    day = date.fromisoformat(iso_date)
    return f"{day:%b %Y}" if with_year else f"{day:%b} {day.day}"


def _read_asset(name: str) -> str:
    return files("evox_git.reports.page").joinpath(name).read_text(encoding="utf-8")
