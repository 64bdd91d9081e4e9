"""The filters that pages use. Those that make markup escape their text first."""

import re
from datetime import datetime, timedelta
from itertools import groupby

from django import template
from django.forms import BoundField
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince

from counselling.contract.vocabulary import Cause
from counselling.services.sessions import episodes

TONES = {
    "good": {"ok", "resolved", "partly_resolved", "helpful", "delivered", "done", "better"},
    "warn": {"partial", "still_stuck", "too_general", "capped", "open", "waiting"},
    "bad": {"failed", "abandoned", "wrong", "unsafe", "declined", "worse"},
    "info": {"escalated", "escalated_to_human", "approved", "unclear"},
}

register = template.Library()
register.filter(episodes.takes_follow_up)


@register.filter
def words(label: object) -> str:
    return str(label).replace("_", " ").replace("handover", "hand-over")


@register.filter
def number(value: int | None) -> str:
    return f"{value or 0:,}"


@register.filter
def percent_of(part: int, whole: int) -> str:
    return f"{(part or 0) / whole:.0%}" if whole else "\N{EN DASH}"


@register.filter
def signed(value: float) -> str:
    return f"{value:+z.1f}".replace("-", "\N{MINUS SIGN}")


@register.filter
def points(difference_in_shares: float) -> str:
    return signed(100 * difference_in_shares)


@register.filter
def duration(seconds: float) -> str:
    start = timezone.now()
    return f"{seconds:.0f} s" if seconds < 60 else timesince(start, start + timedelta(seconds=seconds))


@register.filter
def code_marks(text: str) -> SafeString:
    return mark_safe(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    words = "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{timesince(moment, depth=1)} ago"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), f"{moment:%F %R} UTC", words)


@register.filter
def legal_text(text: str) -> SafeString:
    """Blank lines part paragraphs, and a short one with no full stop is a heading."""
    paragraphs = filter(None, map(str.strip, re.split(r"\n\s*\n", text)))
    tagged = (("h3" if re.fullmatch(r".{0,70}[^.:;!?]", each) else "p", each) for each in paragraphs)
    return format_html_join("\n", "<{0}>{1}</{0}>", tagged)


@register.filter(name="tone")
def tone_of(label: str) -> str:
    return next((name for name, labels in TONES.items() if label in labels), "")


@register.filter
def tag(label: str, tone: str = "") -> SafeString:
    return format_html('<span class="tag {}">{}</span>', tone or tone_of(label), words(label))


@register.filter
def cause_tag(cause: str) -> str:
    """Beside other tags, a bare "unknown" would not say what is unknown."""
    return "" if cause == Cause.UNKNOWN else tag(cause)


@register.filter
def runs(items: list[object]) -> list[tuple[object, int]]:
    """Each item, and how many times in a row it occurs."""
    return [(item, len(list(run))) for item, run in groupby(items)]


@register.filter
def hidden_initial(field: BoundField) -> SafeString:
    """Django adds this by itself only to a field that is rendered whole."""
    return field.as_hidden(only_initial=True)


@register.inclusion_tag("parts/menu_link.html", takes_context=True)
def menu_link(context: template.Context, view: str, title: str, waiting: int = 0) -> dict[str, object]:
    url, here = reverse(view), context["request"].path if "request" in context else ""
    is_current = here == url or here.startswith(f"{url}/")
    return {"url": url, "title": title, "waiting": waiting, "is_current": is_current}
