"""The names that a playbook may use without picking them out itself."""

import re
from collections.abc import Iterable, Mapping

from agenttherapy_client.reading.failure import Failure
from agenttherapy_client.safety.quoting import before_any_order, safe_action, safe_name
from counselling.contract.vocabulary import Cause
from counselling.counsellor.templates import ACTION

_FILE = re.compile(
    r"(?<![\w/\\@:.-])((?:[A-Za-z]:)?(?:[~.]{0,2}[/\\])?(?:[\w@.-]{1,60}[/\\]){0,12}"
    r"[\w-]{1,60}(?:\.[\w-]{1,30}){0,3}\.[a-z]{1,8})(?![\w(/\\.-])"
)
_NOT_A_FILE = re.compile(r"site-packages|node_modules|^//|\.(?:com|org|net|io|internal|local)$")
_INTERPRETER = re.compile(r"!?(?:\S*/)?(?:python[\d.]*|node|ruby|php|perl|(?:ba)?sh|tsx|java)")
_HOST = re.compile(r"://(?:[^\s/@]{1,100}@)?([\w.-]{1,150}\w)|(?<![\w.])(\d{1,3}(?:\.\d{1,3}){3})\b")
_DATA_FILE = re.compile(
    r"(?<![\w/.:-])([\w./-]{1,120}\.(?:[ct]sv|jsonl?|ya?ml|toml|xml|txt|xlsx?|pdf|png|jpe?g|zip|t?gz|mp[34]|parquet))"
    r"(?![\w(.])(?<!res\.json)(?<!response\.json)"
)
_SELECTOR = re.compile(r"[(,= ] ?(['\"])(.{2,80}?)\1")
_LONGEST_READ = 400


def common_names(action: str, failure: Failure) -> dict[str, str]:
    message, opening = before_any_order(failure.message[:_LONGEST_READ]), action[:_LONGEST_READ]
    location = safe_name(failure.place)
    names = {
        ACTION: safe_action(action),
        "data_file": _first(_DATA_FILE, [message, opening]),
        "location": location,
        "file": location.rpartition(":")[0] or _operand(opening),
        "test": safe_name(failure.tests[0]) if failure.tests else "",
        "host": _first(_HOST, [message, opening]),
        "selector": _first(_SELECTOR, [opening]),
    }
    return {name: value for name, value in names.items() if value}


def all_names(picked: Mapping[str, str], common: Mapping[str, str], cause: Cause) -> dict[str, str]:
    """A playbook's own names come first. Where data is at fault, {file} is not the code that read it."""
    names = {**common, **picked}
    if cause is Cause.DATA_FORMAT and "file" not in picked:
        names["file"] = common.get("data_file", "")
    return {name: value for name, value in names.items() if value}


def _operand(action: str) -> str:
    """The one file that the step acts on. Where it runs a script, the fault may be in any file that it loads."""
    words = action.split()
    if any(map(_INTERPRETER.fullmatch, words)):
        return ""
    files = set(_FILE.findall(" ".join(words[1:])))
    return safe_name(name) if len(files) == 1 and not _NOT_A_FILE.search(name := files.pop()) else ""


def _first(shape: re.Pattern[str], texts: Iterable[str]) -> str:
    found = next(filter(None, map(shape.search, texts)), None)
    return safe_name(found[found.lastindex or 0]) if found else ""
