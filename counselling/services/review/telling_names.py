"""Which of a key's name, a caller's ids and the users in its paths would tell whose text it is."""

import re
from collections.abc import Iterator
from itertools import pairwise

# These name nobody, and masking them would cost the reviewer ordinary words.
EVERYDAY = frozenset(
    re.findall(
        r"\w+",
        """admin administrator agent app assistant backend bin bot build code config data default demo deploy desktop
        dev develop development docs documents downloads frontend git head job laptop latest lib lint local main master
        new nightly node old prod production project projects public release repo root run runner server shared src
        stage staging task test testing tests tmp trunk ubuntu user web work worker workspace""",
    )
)
_JOINING_WORDS = {"a", "an", "and", "at", "for", "in", "my", "of", "on", "our", "the", "to"}
_BETWEEN_PARTS = re.compile(r"\s[-\u2013\u2014|/@]\s|\s[(\[#]|[)\],;:](?!\S)")
_REDACTED = re.compile(r"\[REDACTED:\w+\]")
_POSSESSIVE = re.compile(r"(\w+)['\u2019]s\b")
_VERSION = re.compile(r"(?:v|release[-_/]v?)?\d{1,4}(?:\.\d{1,4}){1,3}(?:-(?:alpha|beta|rc)[.\d]*)?", re.I)
_FOLDERS = r"(?:[\w.-]{1,40}/){0,8}"
_BEFORE_A_BRANCH = (
    r"(?:\b(?:checkout|switch|merge|rebase|branch|origin|upstream)(?: -{1,2}[\w-]+){0,3} ['\"`]?"
    r"|\b(?:origin|upstream|heads)/)"
)


def parts_of_name(name: str) -> Iterator[str]:
    """`Build-Bot (prod)` is also written `Build-Bot`, and `Dana Scully laptop` is about Dana Scully."""
    yield from _POSSESSIVE.findall(name)
    for part in map(str.strip, _BETWEEN_PARTS.split(_REDACTED.sub(", ", name))):
        pieces = [part] if " " in part else [part, *re.split("[/@:]", part)]
        yield from (piece for piece in pieces if any(map(str.isalpha, piece)))
        words = list(re.finditer(r"[^\s_.-]+", part))
        for first, last in pairwise(words):
            is_a_name = first is words[0] or (first[0].istitle() and last[0].istitle())
            if is_a_name and not {first[0].lower(), last[0].lower()} & _JOINING_WORDS and not last[0].isdigit():
                yield part[first.start() : last.end()]


def is_part_of_the_work(given_id: str, text: str) -> bool:
    """Callers use a version, a branch or a folder of source as an id. Masking it would hide that, not who they are."""
    if given_id.lower() not in text.lower():
        return bool(_VERSION.fullmatch(given_id))
    name = re.escape(given_id)
    in_source = rf"(?<![\w/.~-]){_FOLDERS}(?:{name}/{_FOLDERS}[\w-]{{1,60}}|(?<=/){name})\.[a-z]{{1,6}}\b"
    return bool(
        _VERSION.fullmatch(given_id)
        or re.search(rf"{_BEFORE_A_BRANCH}{name}(?![\w-])", text)
        or (given_id.isalpha() and re.search(in_source, text))
    )
