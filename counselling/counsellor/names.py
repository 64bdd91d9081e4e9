"""Picks out the names that most errors have, whether or not a playbook knows the error."""

import re
from collections.abc import Iterable, Iterator, Mapping

from agenttherapy_client.safety.quoting import LINK, before_any_order, safe_action, safe_name
from counselling.contract.vocabulary import Cause
from counselling.counsellor.templates import ACTION

_FILE = (
    r"(?<![\w/@:.-])((?:[~.]{0,2}/)?(?:[\w@.-]{1,60}/){0,12}[\w-]{1,60}(?:\.[\w-]{1,30}){0,3}\.[a-z]{1,8})(?![\w(/.-])"
)
_ADDRESS = r"(?<![\w.])(\d{1,3}(?:\.\d{1,3}){3})\b"
_SUBJECTS = [
    re.compile(shape)
    for shape in (
        r"(?<!\w)['\"`‘“«]([^\s'\"`’”»][^'\"`’”»\n]{0,78})['\"`’”»](?![\w:])",  # noqa: RUF001
        r"(?<![\w/])((?:[~.]{0,2}/)?(?:[\w@.-]{1,60}/){1,12}[\w@.-]{1,60})",
        r"\b([A-Z][A-Z0-9]{1,30}(?:_[A-Z0-9]{1,30}){1,8})\b",
        r"(?<![\w-])(--[a-z][\w-]{1,40})",
        _ADDRESS,
        r"\b([A-Z]{1,8}-?\d{3,8})\b",
        r"(?<![\w.:-])([A-Za-z][\w-]{0,60}(?:(?:[._]|::)[A-Za-z][\w-]{0,60}){1,8})\b",
        r"(?<![\w.])([A-Z]?[a-z]{2,20}(?:[A-Z][a-z]{2,20}){1,6})\b",
        r"(?:: |\[|\()([a-z]{2,30}(?:-[a-z0-9]{1,30}){1,6})(?=[,:)\]]|$)",
    )
]
_NOT_A_SUBJECT = re.compile(
    r"Error|Exception|\.(?:errors?|exceptions?)\.|^(?:error|message|type|code|status|detail|main|e\.g|i\.e)$"
    r"|^HTTP/|^\W*$|^.{1,2}$|^[\d/]+$|;|^\.:|^and/or$|^(?:GitHub|JavaScript|TypeScript|OpenSSL|Node\.js)$"
)
_LOCATION = re.compile(
    r'File "([^"<\n]{1,120})", line (\d+)'
    r"|(?<![\w/.@-])([\w/.@-]{1,120}\.[A-Za-z]{1,6})"
    r"(?::|\((?=[\d,]{1,12}\) ?:)|:\[|:line |,? (?:on )?line )(\d+)"
)
_NOT_OWN_CODE = re.compile(
    r"(?:site|dist)-packages|node_modules|/usr/(?!src/app)|/lib/python|\.pyx$|^//|/\.(?:cache|cargo|gradle|m2|rustup)/"
    r"|/pkg/mod/|/rustc/|/gems/|^/lib/|^(?:subprocess|threading|socket)\.py$|^_\w+\.c$|\bcrypto/\w+/|^Find\w+\.cmake$"
)
_NOT_A_FILE = re.compile(_NOT_OWN_CODE.pattern + r"|\.(?:com|org|net|io|internal|local)$")
# A logger's prefix gives the place in the tool's source that wrote the line.
_LOG_PREFIX = re.compile(r"\b[IWEF]\d{4} [\d:. ]{0,40}\w{1,60}\.go:\d+\]|\[[\d:/.]{9,60}:[A-Z]{4,7}:\S{1,160}\]")
_LIBRARY_FRAME = re.compile(r"^[ \t]*at (?:java|jdk|sun|kotlin|scala|org\.(?:junit|springframework|apache))\b.*", re.M)
_TEST = re.compile(
    r"--- FAIL: (\S{1,90})|(?:::|FAIL: |ERROR: |, in )(test_\w{1,90})|^[ \t]*[✕×●✗✖] (.{1,80}?)(?: \([\d.]+ ?m?s\))?$"  # noqa: RUF001
    r"|^test (\S{1,90}) \.\.\. FAILED|^not ok \d+ - (.{1,80})|^\w{1,90} > (.{1,80}) FAILED"
    r"|^\W{0,12}(?:ERROR\W+)?(\w{1,90}Tests?[.#]\w{1,90})|^[ \t]*FAIL +(\S{1,90}\.(?:test|spec)\.\w+)",
    re.M,
)
_HOST = re.compile(r"://(?:[^\s/@]{1,100}@)?([\w.-]{1,150}\w)|" + _ADDRESS)
_FILE_NAME = re.compile(_FILE)
_LISTED_FILE = re.compile(f"^{_FILE}$", re.M)
_DATA_FILE = re.compile(
    r"(?<![\w/.:-])([\w./-]{1,120}\.(?:[ct]sv|jsonl?|ya?ml|toml|xml|txt|xlsx?|pdf|png|jpe?g|zip|t?gz|mp[34]|parquet))"
    r"(?![\w(.])(?<!res\.json)(?<!response\.json)"
)
_SELECTOR = re.compile(r"[(,= ] ?(['\"])(.{2,80}?)\1")


def generic_names(action: str, line: str, output: str) -> dict[str, str]:
    """Fallbacks for what a playbook's own patterns did not pick out."""
    line = before_any_order(line[:400])
    location = _location(output)
    names = {
        ACTION: safe_action(action),
        "data_file": _first(_DATA_FILE, [line, action[:400], output]),
        "subject": next((name for name in subjects(line) if name not in location), ""),
        "location": location,
        "file": location.rpartition(":")[0] or _operand(action) or _first(_LISTED_FILE, [output]),
        "test": _first(_TEST, [output]),
        "host": _first(_HOST, [line, action]),
        "selector": _first(_SELECTOR, [action[:400]]),
    }
    return {name: value for name, value in names.items() if value}


def with_fallbacks(picked: Mapping[str, str], generic: Mapping[str, str], cause: Cause) -> dict[str, str]:
    """A playbook's own names come first. Where data is at fault, "the file" is not the code that read it."""
    names = {**generic, **picked}
    if cause is Cause.DATA_FORMAT and "file" not in picked:
        names["file"] = generic.get("data_file", "")
    return names


def subjects(line: str) -> Iterator[str]:
    """What a line is about, likeliest first."""
    line = LINK.sub("", _LOG_PREFIX.sub("", before_any_order(line[:400])))
    for shape in _SUBJECTS:
        for found in shape.finditer(line):
            if found[1].count(" ") < 3 and not _NOT_A_SUBJECT.search(found[1]) and (name := safe_name(found[1])):
                yield name


def in_a_library(name: str, line: str) -> bool:
    """The name is, or is part of, a path into installed code."""
    return any(name in word and "/" in word and _NOT_OWN_CODE.search(word) for word in line.split())


def _location(output: str) -> str:
    found = _LOCATION.finditer(_LOG_PREFIX.sub("", _LIBRARY_FRAME.sub("", output)))
    places = [(place[1] or place[3], place[2] or place[4]) for place in found]
    if 'File "' in output:
        places.reverse()
    return next((safe_name(f"{path}:{line}") for path, line in places if not _NOT_A_FILE.search(path)), "")


def _operand(action: str) -> str:
    """The file that the step acts on. A script that an interpreter runs is not one."""
    words = action[:400].split()
    runs_a_script = bool(words) and re.fullmatch(r"python[\d.]*|node|ruby|php|perl|(?:ba)?sh|tsx|java", words[0])
    files = _FILE_NAME.findall(" ".join(words[2 if runs_a_script else 1 :]))
    return next((safe_name(name) for name in files if not _NOT_A_FILE.search(name)), "")


def _first(shape: re.Pattern[str], texts: Iterable[str]) -> str:
    found = next(filter(None, map(shape.search, texts)), None)
    return safe_name(found[found.lastindex or 0]) if found else ""
