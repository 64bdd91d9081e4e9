"""Finding IP addresses, and telling them from versions of four numbers."""

import ipaddress
import re
from collections.abc import Iterator

_IPV4 = re.compile(
    # A fifth number is a port, as tcpdump writes it. With a sixth it is no address.
    r"(?=\d)(?<!\d)(?:(?<!\d\.)(?:\d{1,3}\.){3}\d{1,3}(?!\d|\.\d+\.\d)"
    r"|(?:(?<=\bip-)|(?<=\bec2-))(?:\d{1,3}-){3}\d{1,3}|(?:\d{1,3}-){3}\d{1,3}(?=\.[a-z]))"
)
_IPV6 = re.compile(r"(?<![0-9A-Za-z])(?:[0-9A-Fa-f]{0,4}:){2,8}[0-9A-Fa-f]{0,4}(?![0-9A-Za-z])")
_CALLED_A_VERSION = re.compile(r"(?:(?i:versions?|\bver\b\.?)[\s=:\"'>]{0,4}|\bv)\Z")
# These lead up to a version far more often than to a public address.
_PINNED = re.compile(r"(?:\w(?:==|[<>~!]=)|[(\s](?:[<>~!]=|~>) ?|\^|\b[A-Z][A-Za-z]{1,30}/)\Z")
_ABOUT_PACKAGES = re.compile(
    r"version|package|assembly|depend|require|install|\b(?:gems?|pip|nuget|bundler|maven)\b|\.(?:whl|jar|dll|gem)\b",
    re.I,
)
_OF_A_HOST = re.compile(
    r"(?:://|@|\b(?:to|from|at|on|host|address|addr|ip|server|proxy)[ =:'\"(]{1,4}|\.\w+ \()\Z", re.I
)
_LARGEST_USUAL_PART = 31
_NEARBY = 120


def mask_addresses(text: str) -> str:
    return _IPV6.sub(_masked, _IPV4.sub(_masked, text))


def addresses(text: str) -> Iterator[str]:
    return (found[0] for shape in (_IPV4, _IPV6) for found in shape.finditer(text) if _masked(found) != found[0])


def _masked(found: re.Match[str]) -> str:
    """The match may have taken in a colon before it, or a colon or a port after it."""
    text = found[0]
    if not any(map(str.isdigit, text)):
        return text
    for candidate in (text, text.rpartition(":")[0], text[1:] if text[0] == ":" else ""):
        try:
            address = ipaddress.ip_address(re.sub(r"\b0+(?=\d)", "", candidate.replace("-", ".")))
        except ValueError:
            continue
        if "." in text and _is_version(found, ipaddress.IPv4Address(address)):
            return text
        stand_in = "[loopback]" if address.is_loopback else "[any address]" if address.is_unspecified else "[ip]"
        return stand_in.join(text.split(candidate, 1))
    return text


def _is_version(found: re.Match[str], address: ipaddress.IPv4Address) -> bool:
    """In doubt it is an address."""
    before = found.string[max(found.start() - _NEARBY, 0) : found.start()].rpartition("\n")[2]
    after = found.string[found.end() : found.end() + _NEARBY].partition("\n")[0]
    if _CALLED_A_VERSION.search(before):
        return True
    if address.is_private or re.match(r"[:/]\d", after):
        return False
    if address.packed.endswith(b"\0\0") or _PINNED.search(before):
        return True
    is_small = max(address.packed[:3]) <= _LARGEST_USUAL_PART
    return is_small and bool(_ABOUT_PACKAGES.search(before + after)) and not _OF_A_HOST.search(before)
