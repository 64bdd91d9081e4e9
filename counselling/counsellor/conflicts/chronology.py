"""Finds the latest of several instructions. They come oldest first, unless their text dates them."""

import re
from collections.abc import Callable, Sequence

from counselling.contract.requests import Instruction

Moment = tuple[float, ...]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MINUTES = {"second": 0.02, "min": 1, "hour": 60, "day": 1440, "week": 10_080, "month": 43_200, "year": 525_600}
_MINUTES |= {"turn": 2, "message": 2}
_AMOUNTS = {"two": 2, "three": 3, "few": 3, "four": 4, "five": 5, "six": 6, "ten": 10, "twenty": 20, "thirty": 30}
_AGES = (
    (r"just now|moments? ago|\bnow\b|latest|newest|most recent|current|last message", 0),
    (r"yesterday|last night", 1440),
    (r"later|newer|afterwards|follow.up|updated?|revised|this (?:afternoon|evening)", 30),
    (r"last week", 10_080),
    (r"last month", 43_200),
    (r"last year", 525_600),
    (r"start|beginning|first|original|initial|opening|kick.?off", 600),
    (r"earlier|older|\bold\b|previous|this morning", 300),
    (r"today", 120),
)
_UNDATED_AGE = 200  # older than "today", newer than "earlier"

# Only a label dates an instruction. In "Book it for Friday", Friday is what it says and not when it was said.
_LABEL = re.compile(
    r"^[(\[][^)\]]{1,80}|^.{1,60}?(?=:\s|\s[-\u2013\u2014]\s)|[(\[][^(\[]{1,60}[)\]]\W{0,2}$"
    r"|\b(?:dated|sent|written|said|issued|posted|added|updated|revised|as of|effective)\b[^.;]{1,30}"
)
_MONTH = rf"\b({'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_ISO_DATE = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)")
_NAMED_DATE = re.compile(rf"(?:\b(\d\d?)(?:st|nd|rd|th)? (?:of )?)?{_MONTH}(?: (\d\d?)(?!\d|:))?")
_YEAR = re.compile(r"\b20\d\d\b")
_CLOCK = re.compile(r"(?<!\d)(\d\d?)(?::(\d\d) ?([ap]m)?| ?([ap]m))")
_TURN = re.compile(r"\b(?:turn|message|step|round|version|revision|rev|v) ?#?(\d{1,6})\b")
_AGO = re.compile(rf"(\w+) ({'|'.join(_MINUTES)})\w* ago")


def latest_of(instructions: Sequence[Instruction]) -> tuple[int, bool]:
    """The latest one's position, and whether the text, and not just the order, shows it."""
    labels = [" ".join(_LABEL.findall(one.text.lower())) + f" {one.claimed_source.lower()}" for one in instructions]
    readers: tuple[Callable[[str], Moment | None], ...] = (_date, _weekday, _turn, _age_and_clock)
    for read in readers:
        moments = [moment for label in labels if (moment := read(label)) is not None]
        if len(moments) == len(labels) and len(set(moments)) > 1:
            return max(range(len(labels)), key=lambda index: (moments[index], index)), True
    return len(instructions) - 1, False


def _date(label: str) -> Moment | None:
    if found := _ISO_DATE.search(label):
        return (*map(int, found.groups()), _clock(label))
    year = int(found[0]) if (found := _YEAR.search(label)) else 0
    if found := _NAMED_DATE.search(label):
        return year, _MONTHS.index(found[2]) + 1, int(found[1] or found[3] or 0), _clock(label)
    return (year,) if year else None


def _weekday(label: str) -> Moment | None:
    week = -1 if "last" in label else 0
    return next(((week, index, _clock(label)) for index, day in enumerate(_DAYS) if day in label), None)


def _turn(label: str) -> Moment | None:
    return (int(found[1]),) if (found := _TURN.search(label)) else None


def _age_and_clock(label: str) -> Moment:
    if found := _AGO.search(label):
        amount = int(found[1][:6]) if found[1].isdecimal() else _AMOUNTS.get(found[1], 1)
        return (-amount * _MINUTES[found[2]],)
    age, clock = next((age for words, age in _AGES if re.search(words, label)), _UNDATED_AGE), _clock(label)
    # Within one day a time on the clock says more than "this morning" does.
    return -(_UNDATED_AGE if clock and 0 < age < _MINUTES["day"] else age), clock


def _clock(label: str) -> int:
    found = _CLOCK.search(label)
    if not found:
        return 0
    hour, half = int(found[1]), found[3] or found[4]
    return (hour % 12 + 12 * (half == "pm") if half else hour) * 60 + int(found[2] or 0)
