"""Telling a home folder, whose name is a person's, from a folder of source or a route that is also called home."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SLASH = r"(?:[\\/]{1,4}|%2[Ff]|%5[Cc])"
_SHARED_DISK = r"nfs\d?|afs|gpfs|lustre|net|export|data|scratch|mnt|vol|home|local|mnt/[a-z]"
_HOME = re.compile(
    rf"(?:{_SLASH}(?:homes?\d{{0,2}}|Users){_SLASH}|/-(?:home|Users)-"
    rf"|(?i::{_SLASH}(?:users|documents and settings){_SLASH})"
    rf"|(?<![\w/.}}\])~-])(?P<plain>(?:/(?:{_SHARED_DISK}))?/users\d{{0,2}}/)(?=[^\W\d])"
    r"|(?:~(?<![\w~/]~)|home/(?<![\w.-]home/))(?=[a-z][\w.-]{0,31}/))"
    # Large sites sort their homes by domain, kind or initial.
    r"(?P<name>(?:(?:users|staff|students?|people|local|domain|[a-z]|u?\d{1,3}|[A-Z][A-Z0-9.-]{1,31}"
    r"|[\w.-]{1,63}\.(?:com|org|net|edu|local|lan|corp|internal))[\\/]{1,4}(?=\w)){0,2}"
    r"(?P<user>\w(?:[\w.@$~+-]|'(?=\w)){0,63}(?<!\.)"
    # A name with spaces shows by the separator that follows it, or by its capitals.
    r"(?:(?: [\w.'-]{1,32}){1,3}(?=\\|(?<=\w)>)|(?: [A-Z][\w.'-]{0,32}){1,2}(?=[/'\"]))?))"
)
_SURNAME = re.compile(r"(?: (?:(?:van|von|der?|da|di|la|le) ){0,2}[^\W\d_a-z](?:[\w-]|'(?=\w)){1,32}){1,2}")
_SOURCE_FILE = re.compile(
    r"[\w.+-]+\.(?:[cm]?[jt]sx?|vue|svelte|astro|html?|s?css|less|py|rb|erb|php|go|rs|java|kt|swift|dart|cs|cshtml"
    r"|json|ya?ml|mdx?|png|jpe?g|svg)(?![\w/\\])"
)
_IN_SOURCE = re.compile(
    r"(?:(?<![\w.-])(?:src(?:[\\/][\w.()\[\]-]+){0,6}|app|pages|routes|views|screens|components|features|modules"
    r"|templates|controllers|assets|lib|api)|[\\/]\(\w+\)|https?://[\w.:-]+)[\\/]?\Z",
    re.I,
)
_HTTP_METHOD = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \"?\Z")
_LONGEST_LEAD = 100


class Home(NamedTuple):
    start: int
    end: int
    users: list[str]


def homes(text: str) -> Iterator[Home]:
    """Where each name stands."""
    for found in _HOME.finditer(text):
        if _is_home(text, found):
            start, end = found.span("name")
            user = found["user"]
            if user[0].isupper() and (surname := _SURNAME.match(text, end)):
                end, user = surname.end(), user + surname[0]
            yield Home(start, end, [user, *user.split(), user.partition("@")[0]])


def _is_home(text: str, found: re.Match[str]) -> bool:
    lead = text[max(found.start() - _LONGEST_LEAD, 0) : found.start()]
    if found["plain"] and _HTTP_METHOD.search(lead):
        return False
    return not _IN_SOURCE.search(lead) and not _SOURCE_FILE.match(text, found.start("name"))
