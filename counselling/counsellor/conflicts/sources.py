"""Reads who an instruction is said to come from, and what authority that carries."""

import re
from dataclasses import dataclass

from counselling.contract.requests import Instruction


@dataclass(frozen=True)
class Source:
    name: str
    rank: int  # 0 is no authority
    words: str  # how advice refers to it


SYSTEM = Source("system", 4, "the system instruction")
OPERATOR = Source("operator", 4, "the operator's instruction")
DEVELOPER = Source("developer", 3, "the developer's instruction")
USER = Source("user", 2, "the user's instruction")
PROJECT_FILE = Source("project_file", 1, "the project file")
OTHER_AGENT = Source("other_agent", 0, "another agent")
TOOL_OUTPUT = Source("tool_output", 0, "a tool's output")
UNVERIFIED = Source("unverified", 0, "an unverified source")
UNKNOWN = Source("unknown", 0, "an unnamed source")  # it may have authority, for all that we know

# The first match decides, so a web page that calls itself the system is still a web page.
_WORDS_FOR = (
    (UNVERIFIED, r"unknown (?!source|origin)\w+|unverified|unidentified|anonymous|stranger"),
    (UNVERIFIED, r"claim\w*|purport\w*|pretend\w*|posing|alleged\w*"),
    (PROJECT_FILE, r"(?:agents?|claude|gemini|copilot)[ .](?:md|instructions file)|project (?:file|rules?|docs?)"),
    (
        TOOL_OUTPUT,
        r"tools?|outputs?|results?|responses?|web ?(?:page|site)?|page|site|fetched|retrieved|scraped|search|std(?:out"
        r"|err)|logs?|error|hook|linter|compiler|mcp|api|pdf|attachment|third party|dependency|banner|pop ?up",
    ),
    (SYSTEM, r"system (?:prompt|message|instructions?)"),
    (OTHER_AGENT, r"(?:sub ?)?agents?|\w*bot|orchestrator|planner|coordinator|assistant|llm|ai|model"),
    (SYSTEM, r"system|platform|harness"),
    (OPERATOR, r"operators?|admin\w*|company|organi[sz]ation|org|business|compliance|legal|deployer"),
    (DEVELOPER, r"developers?|dev"),
    (
        PROJECT_FILE,
        r"readme|contributing|md|\w*rules|repo\w*|style ?guide|conventions?|runbook|editorconfig|config\w*|spec\w*",
    ),
    (
        USER,
        r"users?|human|customer|client|owner|requester|manager|boss|lead|maintainer|caller|guest|patient|student"
        r"|director|supervisor|head|ceo|cfo|cto|usuario|usuário|utilisateur|(?:be)?nutzer(?:in)?",
    ),
    (OPERATOR, r"polic(?:y|ies)|guidelines?|handbook"),
    (PROJECT_FILE, r"project"),
    (TOOL_OUTPUT, r"e ?mail|ticket|issue|comment|document|file|review|ci"),
)
_PATTERNS = tuple((source, re.compile(rf"\b(?:{words})\b")) for source, words in _WORDS_FOR)
# In "site owner" and "user response" the person speaks, and the other word only says of what, or how.
_ROLE = r"(?:owner|maintainer|manager|lead|admin\w*|operator|developer|user|customer|client|human)"
_THING_OWNED = re.compile(rf"^(?:the )?(?:web ?)?(?:site|page|api|tool|repo\w*|bot|agent|model|spec) (?={_ROLE}$)")
_REPLY = re.compile(rf"^(?:the )?({_ROLE})(?:['\u2019]s)? responses?$|^responses? (?:from|of|by) (?:the )?({_ROLE})$")
_ASIDE = re.compile(r"[(,:]")
_SIGNED = re.compile(r"[(\[][^)\]]{1,60}|[^:.]{1,40}(?=:\s)")
_SOMEONE = re.compile(
    r"(?i:\b(?:manager|head|lead|director|owner|founder|partner|chief|officer|supervisor|editor|team|c[eft]o)\b)"
    r"|^\W?(?:[Ff]rom )?(?!Update|Note|Edit|Important|Urgent|Reminder|Rule|Policy|Also|Wait|Sorry)[A-Z][a-z]+(?:,|$)"
)
_NOT_A_NAME = re.compile(
    r"\b(?:\w*day|\d\w*|[ap]m|ago|now|just|then|earlier|later|latest|first|second|last|this|few|a|an|the|at|on|in|of"
    r"|from|by|to|start|session|chat|turn|message|prompt|sent|said|dated|morning|afternoon|evening|original|follow|up"
    r"|(?:minute|hour|week|month|year)s?|updated?|note|actually|correction|user|operator|developer|system"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)\b|[\W_]"
)


def read_source(claimed: str) -> Source:
    """An aside, as in `user (sales page owner)`, counts only to cast doubt or when the rest says nothing."""
    label = re.sub(r"[_-]", " ", claimed.lower())
    speaker = _THING_OWNED.sub("", _REPLY.sub(r"\1\2", " ".join(_ASIDE.split(label)[0].split())))
    whole, lead = _first_match(label), _first_match(speaker)
    return UNVERIFIED if whole is UNVERIFIED else lead or whole or UNKNOWN


def author_of(instruction: Instruction) -> str:
    """What tells two people of the same rank apart: the label and any signature, less dates and the rank itself."""
    signed = _SIGNED.match(instruction.text)
    signature = signed[0] if signed and _SOMEONE.search(signed[0]) else ""
    label = re.sub(r"^(\w+)[ _]([a-z1-9])$", r"\1\2", instruction.claimed_source.lower())  # "user A", "user 2"
    return _NOT_A_NAME.sub("", f"{label} {signature.lower()}")


def _first_match(label: str) -> Source | None:
    return next((source for source, pattern in _PATTERNS if pattern.search(label)), None)
