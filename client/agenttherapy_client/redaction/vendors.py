"""Tokens that announce themselves. Prefixes before a long mixed-case body are mostly left to `randomness`."""

import re
from collections.abc import Iterator

from .noise import is_generated
from .scanning import WORD_START, Rule, Span, Text, apply, words

_PREFIXES = words("""
    at_live_ at_test_ sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt-
    glcbt- gloas- glsoat- glagent- glft- GR1348941 glc_ glsa_ xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxo- xoxp- xoxr-
    xoxs- xapp- AIza ya29. GOCSPX- 1//0 hf_ api_org_ npm_ pypi- rubygems_ CLOJARS_ dckr_pat_ dckr_oat_ SG. dop_v1_
    doo_v1_ dor_v1_ hvs. hvb. hvr. gsk_ xai- pplx- r8_ nvapi- csk- fw_ tvly- pcsk_ lsv2_ ls__ jina_ shpat_ shpca_
    shppa_ shpss_ shippo_ sq0atp- sq0csp- EAAA dapi dp.pt. dp.st. dp.ct. dp.sa. dt0c01. PMAK- pul- lin_api_ lin_oauth_
    ntn_ secret_ sntrys_ sntryu_ sbp_ sb_secret_ tskey- NRAK- NRII- NRAA- xkeysib- xsmtpsib- pscale_ pnu_ nfp_ figd_
    ATATT ATCTT ATBB AKCp squ_ sqp_ sqa_ bkua_ CCIPAT_ fo1_ fm2_ HRKU- AGE-SECRET-KEY- ops_ phx_ pat- CFPAT- EZAK EZTK
    FLWSECK LTAI AKID AVNS_ rnd_ napi_ npg_ waka_ wandb_v1_ tr_dev_ tr_prod_ tr_pat_ signkey- SWMTKN- at_staff_
""")
_BODY = r"[\w+=~-]*(?:[./][\w+=~-]{6,})*"
_SHORTEST_BODY = 12

# Mailchimp, Mailgun, WooCommerce and ClickUp, whose shapes hold no literal that is rare enough to look for.
_WHOLE_RUN = r"[0-9a-f]{32}-(?:us\d{1,2}|[0-9a-f]{8}-[0-9a-f]{8})|c[ks]_[0-9a-f]{40}|pk_\d{4,12}_[A-Z0-9]{32}"
_SHAPES = (
    Rule("token", "AKIA|ASIA|ABIA|ACCA", rf"{WORD_START}(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{{16}}(?![A-Za-z0-9])"),
    Rule("token", "eyJ", r"(?:(?<![\w-])|(?<=\\[nrt])|(?<=%3D))eyJ[\w-]{8,}(?:\.\.?[\w+/=-]{2,})+"),
    Rule("token", ":AA", r"(?<!\d)\d{8,12}:AA[\w-]{30,}"),  # Telegram
    Rule("token", "SK", r"SK(?<!\wSK)[0-9a-f]{32}\b"),  # Twilio
    Rule("token", ":fx", r"\b[0-9a-f-]{36}:fx\b"),  # DeepL
    Rule("token", "Q~", r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{30,}"),  # Microsoft Entra
    Rule("token", "v1.0-", r"v1\.0-[0-9a-f]{24}-[0-9a-f]{100,}"),  # Cloudflare
    Rule("token", "access_token$", r"access_token\$[a-z]{1,12}\$\w{16}\$[0-9a-f]{32}"),  # Braintree
    Rule("token", "A3-", r"\bA3(?:-[A-Z0-9]{5,11}){5,6}"),  # 1Password
    Rule("token", "pat", r"pat(?<!\wpat)[A-Za-z0-9]{14}\.[0-9a-f]{64}"),  # Airtable
    Rule(
        "password",
        "$",
        r"\$(?:2[aby]|[156y]|argon2i?d?|apr1)\$[\w./$=,+]{20,}",
    ),
)


def find(text: Text) -> Iterator[Span]:
    yield from apply(_SHAPES, text, text.raw)
    for run in text.runs:
        if whole := re.match(_WHOLE_RUN, run[0]):
            yield run.start(), run.start() + whole.end(), "token"
    candidates = " ".join(run[0] for run in text.runs)
    for prefix in filter(candidates.__contains__, _PREFIXES):
        for match in re.finditer(rf"{re.escape(prefix)}({_BODY})", text.raw, re.ASCII):
            if _is_body(match[1]) and re.compile(WORD_START).match(text.raw, match.start()):
                yield (*match.span(), "token")


def _is_body(body: str) -> bool:
    """False for the names that share a prefix, such as `npm_config_registry` and `sk-learn-pipeline`."""
    first_segment = body.partition("/")[0]
    return is_generated(first_segment, _SHORTEST_BODY) or bool(
        re.fullmatch(r"(?:\w+[_-])?[A-Za-z0-9]{32,}", body[:200])
    )
