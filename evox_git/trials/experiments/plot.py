"""Render the results of an experiment as SVG: a dot for each mean, a line for its interval."""

import math
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from evox_git.records.normalization import normalize_text
from evox_git.trials.experiments.execution import ExperimentArm
from evox_git.trials.experiments.summary import (
    MEASURES,
    ArmComparison,
    ArmSummary,
    ExperimentSummary,
    Measure,
    list_result_groups,
)

_PANEL_TITLES = {"success": "Success", "errors": "Tool errors per run", "tokens": "Tokens per run"}
_ARM_COLORS = {
    ExperimentArm.ROUND_ONE: "#8c6bb1",
    ExperimentArm.NONE: "#555555",
    ExperimentArm.NEUTRAL: "#d98c00",
    ExperimentArm.GENE: "#0072b2",
}
_CAPTION = "Means with 95% confidence intervals. The number of runs is in parentheses."
_MAX_NAME_LENGTH = 22

# Dimensions in pixels.
_LABEL_WIDTH = 270
_PANEL_WIDTH = 220
_PANEL_GAP = 44
_ROW_HEIGHT = 18
_TOP = 44
_MARGIN = 16
_WIDTH = _LABEL_WIDTH + len(MEASURES) * (_PANEL_WIDTH + _PANEL_GAP) - _MARGIN


class _Row(NamedTuple):
    y: int
    color: str
    estimates: ArmSummary


def render_svg(summary: ExperimentSummary) -> bytes:
    """Render `summary` with one panel for each measure and one row for each trap and arm."""
    groups = list_result_groups(summary)
    bottom = _TOP + sum(len(group["arms"]) + 1 for _, group in groups) * _ROW_HEIGHT
    svg = Element(
        "svg",
        xmlns="http://www.w3.org/2000/svg",
        width=str(_WIDTH),
        viewBox=f"0 0 {_WIDTH} {bottom + 52}",
        style="font: 12px sans-serif",
    )
    _add_element(svg, "rect", width="100%", height="100%", fill="white")
    rows = _draw_labels(svg, groups)
    for column, measure in enumerate(MEASURES):
        left = _LABEL_WIDTH + column * (_PANEL_WIDTH + _PANEL_GAP)
        _draw_panel(svg, measure, rows, left, bottom)
    _add_element(svg, "text", _CAPTION, x=_MARGIN, y=bottom + 40, fill="#555555")
    return bytes(tostring(svg, encoding="utf-8"))


def _draw_labels(svg: Element, groups: Sequence[tuple[str, ArmComparison]]) -> list[_Row]:
    """Draw the names of `groups` and of their arms. Return a row for each arm."""
    rows = []
    y = _TOP
    for name, group in groups:
        _add_element(svg, "line", x1=_MARGIN, x2=_WIDTH - _MARGIN, y1=y, y2=y, stroke="#cccccc")
        if len(name) > _MAX_NAME_LENGTH:
            name = f"{name[: _MAX_NAME_LENGTH - 1]}…"
        _add_element(
            svg, "text", normalize_text(name), x=_MARGIN, y=y + _ROW_HEIGHT + 4, font_weight="bold"
        )
        for arm, estimates in group["arms"].items():
            y += _ROW_HEIGHT
            label = f"{arm} ({estimates['runs']})"
            color = _ARM_COLORS[arm]
            _add_element(
                svg, "text", label, x=_LABEL_WIDTH - 14, y=y + 4, text_anchor="end", fill=color
            )
            rows.append(_Row(y, color, estimates))
        y += _ROW_HEIGHT
    return rows


def _draw_panel(
    svg: Element, measure: Measure, rows: Sequence[_Row], left: int, bottom: int
) -> None:
    points = [(row, estimate) for row in rows if (estimate := row.estimates[measure])]
    title = _PANEL_TITLES[measure] if points else f"{_PANEL_TITLES[measure]}: not measured"
    _add_element(svg, "text", title, x=left, y=_TOP - 14, font_weight="bold")
    if not points:
        return
    if measure == "success":
        ticks = [0, 0.25, 0.5, 0.75, 1]
    else:
        ticks = _compute_ticks(max(estimate["high"] or estimate["mean"] for _, estimate in points))

    def scale_to_x(value: float | None) -> float:
        fraction = 1 if value is None else value / ticks[-1]  # None is an infinite bound.
        return round(left + _PANEL_WIDTH * fraction, 1)

    for tick in ticks:
        x = scale_to_x(tick)
        label = f"{tick:.0%}" if measure == "success" else f"{tick:,.10g}"
        _add_element(svg, "line", x1=x, x2=x, y1=_TOP, y2=bottom, stroke="#e6e6e6")
        _add_element(svg, "text", label, x=x, y=bottom + 16, text_anchor="middle")
    for row, estimate in points:
        low_x = scale_to_x(estimate["low"])
        high_x = scale_to_x(estimate["high"])
        _add_element(
            svg, "line", x1=low_x, x2=high_x, y1=row.y, y2=row.y, stroke=row.color, stroke_width=2
        )
        _add_element(svg, "circle", cx=scale_to_x(estimate["mean"]), cy=row.y, r=4, fill=row.color)


def _compute_ticks(max_value: float) -> list[float]:
    """Return ticks from 0 to at least `max_value`, in at most four round steps."""
    if max_value == 0:
        max_value = 1
    unit = 10.0 ** math.floor(math.log10(max_value / 4))
    step = next(unit * factor for factor in (1, 2, 5, 10) if 4 * unit * factor >= max_value)
    return [step * index for index in range(math.ceil(max_value / step) + 1)]


def _add_element(parent: Element, tag: str, text: str | None = None, **attributes: object) -> None:
    svg_attributes = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    SubElement(parent, tag, svg_attributes).text = text
