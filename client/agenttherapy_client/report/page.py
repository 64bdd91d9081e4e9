"""The report as one page that needs no other file, runs no script and may fetch nothing."""

import html
import re
from pathlib import Path

from agenttherapy_client.report import phrasing
from agenttherapy_client.report.phrasing import amount, cost_text, counted, duration, kind_name
from agenttherapy_client.report.summary import STUCK, Incident, RunSummary, Summary

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_LEGEND = {"worked": "Step that worked", "failed": "Step that failed", "loop": "Loop", "corner": "Cut corner"}


class _Markup(str):
    """HTML that `_tag` made. Any other string is text."""


def _tag(name: str, classes: str = "", *children: object, **attributes: str) -> _Markup:
    pairs = {"class": classes, **{key.replace("_", "-"): value for key, value in attributes.items()}}
    opening = "".join(f' {key}="{html.escape(value)}"' for key, value in pairs.items() if value)
    inside = "".join(child if isinstance(child, _Markup) else html.escape(str(child)) for child in children)
    return _Markup(f"<{name}{opening}>{inside}</{name}>")


def report_page(summary: Summary) -> str:
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    title = "Where your agents looped or cut corners"
    header = _tag("header", "", _tag("p", "brand", "Agent Therapy"), _tag("h1", "", title))
    standing = [_tag("p", "standing", *_with_code(text)) for text in summary.standing]
    parts = [header, _tag("p", "lead", phrasing.headline(summary)), *standing, _totals(summary), *_runs(summary)]
    footer = _tag(
        "footer", "", "Made on your machine. Known kinds of secret are redacted; read it before you share it."
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{style}</style></head><body>{_tag('main', '', *parts, footer)}</body></html>\n"
    )


def _totals(summary: Summary) -> _Markup:
    lost, whole, most = summary.lost, summary.whole, max(summary.kinds.values(), default=1)
    kinds = [
        _tag("li", "", _tag("span", "", kind_name(kind)), _bar(number / most, _colour(kind)), _tag("b", "", number))
        for kind, number in summary.kinds.most_common()
    ]
    if not summary.has_costs:
        return _tag("section", "", _tag("ul", "kinds", *kinds))
    tiles = [
        _tile("Steps lost", f"{lost.steps:,}", f"of {whole.steps:,}", lost.steps / max(whole.steps, 1)),
        _tile(
            "Time lost", duration(lost.seconds), f"of {duration(whole.seconds)}", lost.seconds / (whole.seconds or 1)
        ),
        _tile(
            "Tokens lost",
            amount(lost.tokens),
            f"of {amount(whole.tokens)}; {amount(lost.cached)} of the lost were cached",
            lost.tokens / max(whole.tokens, 1),
        ),
    ]
    note = _tag("p", "note", phrasing.WHAT_COST_COVERS)
    return _tag("section", "", _tag("div", "tiles", *tiles), _tag("ul", "kinds", *kinds), note)


def _tile(name: str, figure: str, context: str, share: float) -> _Markup:
    texts = _tag("span", "", name), _tag("strong", "", figure), _bar(share, "loop"), _tag("span", "note", context)
    return _tag("div", "tile", *texts)


def _bar(share: float, colour: str) -> _Markup:
    return _tag("span", "bar", _tag("i", colour, style=f"width:{share:.1%}"))


def _colour(kind: str) -> str:
    return "loop" if kind == STUCK else "corner"


def _runs(summary: Summary) -> list[_Markup]:
    troubled, quiet = ([run for run in summary.runs if bool(run.kinds) is wanted] for wanted in (True, False))
    legend = [_tag("li", "", _tag("i", colour), name) for colour, name in _LEGEND.items()]
    parts = []
    if troubled:
        parts += [_tag("h2", "", "Runs with alarms"), _tag("ul", "legend", *legend[0 if summary.has_costs else 2 :])]
        parts += [_run(run, summary.has_costs) for run in troubled]
    if quiet:
        parts += [_tag("h2", "", "Runs with none"), *(_run(run, summary.has_costs) for run in quiet)]
    if left_out := sum(summary.hosts.values()) - len(summary.runs):
        parts.append(_tag("p", "note", f"The totals also count {counted(left_out, 'more run')}."))
    return parts


def _run(run: RunSummary, has_costs: bool) -> _Markup:
    more = sum(run.kinds.values()) - len(run.incidents)
    return _tag(
        "article",
        "" if run.kinds else "quiet",
        _tag("h3", "", run.task or f"A {run.host} run"),
        _tag("p", "note", " · ".join(phrasing.origin(run))),
        _timeline(run),
        _tag("p", "note scale", _tag("span", "", "step 1"), _tag("span", "", _extent(run, has_costs))),
        *(_incident(incident, has_costs) for incident in run.incidents),
        _tag("p", "note", f"And {more:,} more.") if more else "",
    )


def _extent(run: RunSummary, has_costs: bool) -> str:
    return cost_text(run.whole) if has_costs else f"step {run.length}"


def _timeline(run: RunSummary) -> _Markup:
    length = max(run.length, 1)
    cells = [_tag("i", "failed" if share >= 0.5 else "worked") for share in run.failures]
    marks = [
        _tag(
            "i",
            _colour(each.kind),
            style=f"left:{max(each.first - 1, 0) / length:.2%};width:{(each.last - each.first + 1) / length:.2%}",
            title=f"{kind_name(each.kind)}, {phrasing.span(each)}",
        )
        for each in run.incidents
    ]
    label = f"Timeline of {counted(run.length, 'step')}"
    return _tag(
        "div", "timeline", _tag("div", "marks", *marks), _tag("div", "steps", *cells), role="img", aria_label=label
    )


def _incident(incident: Incident, has_costs: bool) -> _Markup:
    where = " · ".join([phrasing.span(incident), *([cost_text(incident.cost)] if has_costs else [])])
    rows = [
        _tag("li", "", _tag("code", "", step.action), _tag("samp", "", step.detail), value=str(step.number))
        for step in incident.quoted
    ]
    return _tag(
        "div",
        "incident",
        _tag(
            "p", "", _tag("b", f"badge {_colour(incident.kind)}", kind_name(incident.kind)), _tag("span", "note", where)
        ),
        _tag("p", "", *_with_code(incident.reason)),
        _tag("details", "", _tag("summary", "", "The steps"), _tag("ol", "", *rows)) if rows else "",
    )


def _with_code(text: str) -> list[str]:
    return [_tag("code", "", part) if odd % 2 else part for odd, part in enumerate(re.split(r"`([^`]*)`", text))]
