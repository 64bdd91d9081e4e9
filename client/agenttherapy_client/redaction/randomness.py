"""Secrets of unknown vendors in unknown places: long generated strings that are not ids, digests or paths."""

import re
from collections.abc import Iterator

from .noise import UUID, is_fingerprint, is_generated, is_hex, readability
from .scanning import Span, Text, split_words, words

_PREFIX = r"(?:(?:[a-z]{2,16}\d{0,3}|[A-Z]{2,12}|[a-z]\d{1,3}[a-z]?)[_.-]){0,4}"
# Integrity digests, content addresses, public SSH keys, ULIDs and mangled symbols.
_PUBLIC = (
    r"(?i:sha\d{0,3}|md5|blake\w{0,3})[-_]|Qm\w{44}$|baf[a-z2-7]{50,}$|AAAA[BCE]\w[NV]|[0-7][0-9A-HJKMNP-TV-Z]{25}$"
    r"|__?Z[NSTLK\d]"
)
_FILE = r"\.(?:[a-z]{1,5}|[a-z]{1,3}\d)$"

_ID_PREFIXES = words("""
    acct agent app asst attempt batch build cache call ch chatcmpl cmpl commit conv cs cus dep deploy deployment doc
    dpl ep episode event evt fc file ft ftjob gen id img in inv invoice item job mcp message msg msgbatch nonce ord
    order org pay pi pk plan pm po price prj prod proj project py re req request resp rs run sandbox ses sess session
    seti si snap span srvtoolu step sub task team thread tmp tool toolu tooluse tr trace tx txn user usr volume vs
    wamid wf workspace ws
""")
_SECRET_PREFIXES = words("access ak api apikey auth key live pat priv sec secret sk tok token")
_ID_CUES = words("""
    address arn base blob build cache channel checksum cid commit container correlation csrf cursor customer deployment
    digest doc document entity etag file fingerprint folder guid h hash hostid id idempotency identifier ids image
    integrity job marker md next nonce object oid order page pin pod pub pubkey public publishable ray record ref
    request requestid rev revision row rsa run serial sha sheet snapshot span spreadsheet sum task thumbprint trace
    traceid traceparent transaction tx uid ulid upload uuid version volume
""")
_SECRET_CUES = words("""
    apikey authenticate authentication authorization bearer credential credentials key password secret token
    unauthorised unauthorized
""")
_LINKS = words("a an for is of the w was with")


def find(text: Text) -> Iterator[Span]:
    for match in text.runs:
        start, end = match.span()
        if text.before(start, 1) == "\\":
            start += 1
        elif re.match("%[23][0-9A-F]", text.raw[start - 1 : start + 2]):
            start += 2
        run = text.raw[start:end].rstrip(".")
        if len(run) >= 20 and re.search(r"\d|[a-z][A-Z]", run) and _is_secret(run, text.before(start, 60)):
            yield start, start + len(run), "secret"


def _is_secret(run: str, lead: str) -> bool:
    prefix = next(re.finditer(_PREFIX, run))[0]
    body = run[len(prefix) :]
    if _is_path(body, lead) or not is_generated(body, 16) or re.match(_PUBLIC, run):
        return False
    labels = split_words(prefix)
    if "_secret_" in run:
        return True
    cue = _cue(lead)
    if labels and labels[0] in _ID_PREFIXES and len(body) < 32 + 32 * _SECRET_PREFIXES.isdisjoint(labels):
        return labels[0] == "re" and len(body) > 30  # Resend's keys, against Stripe's refunds
    if not _SECRET_PREFIXES.isdisjoint(labels) and re.search(rf"[A-Za-z0-9]{{20}}|^{UUID}$", body):
        return True
    if cue == "id":
        return False
    rest = re.sub(rf"{UUID}|(?<![A-Za-z0-9])[0-9a-f]{{16,}}(?![A-Za-z0-9])", "", body)
    if is_hex(body) or (rest != body and not is_generated(rest, 16)):
        return _is_hex_secret(prefix, body, cue)
    return _is_noise_secret(body, supported=cue == "secret" or bool(prefix))


def _is_hex_secret(prefix: str, body: str, cue: str) -> bool:
    """Hexadecimal is a hash or an id unless a vendor's prefix or the words before it say otherwise."""
    if not re.search(r"[0-9a-fA-F]{32}", body) or is_fingerprint(body):
        return False
    return cue == "secret" or (prefix.endswith("_") and is_hex(body) and _ID_CUES.isdisjoint(split_words(prefix)))


def _is_noise_secret(body: str, supported: bool) -> bool:
    if re.search("[a-z]", body) and len(re.findall("[A-Z]", body[:100])) > 2:
        return len(body) >= (20 if supported else 24) and readability(body) < (0.55 if len(body) > 30 else 0.5)
    stretch = re.search(rf"[A-Za-z0-9]{{{20 if supported else 30},}}", body)
    return stretch is not None and is_generated(stretch[0], 20)


def _is_path(body: str, lead: str) -> bool:
    """True for paths, hosts and file names. Base64 has slashes too, but no dots, dashes or words between them."""
    if re.search(_FILE, body[-8:]) or re.search(r"[A-Z]:\\\S*$|\.html#$", lead):
        return True
    if "/" not in body:
        return False
    named_folders = re.findall(r"(?<![^/])[a-z]{3,}/", body)
    return bool(re.search(r"[._~-]|^/[a-z]{3,}/", body)) or len(named_folders) > 1 + len(body) // 200


def _cue(lead: str) -> str:
    """What the nearest telling word on the line says that follows: an "id", a "secret" or nothing known."""
    recent = [word for word in split_words(lead.rpartition("\n")[2]) if word not in _LINKS][-4:]
    for distance, word in enumerate(reversed(recent)):
        if word in _SECRET_CUES:
            qualifier = recent[-distance - 2 : -distance - 1]
            return "id" if "cache" in lead.lower() or not _ID_CUES.isdisjoint(qualifier) else "secret"
        if word in _ID_CUES:
            return "id" if distance == 0 else ""
    return ""
