"""The protocol's closed sets of words."""

from enum import StrEnum, auto


class State(StrEnum):
    RUMINATING = auto()
    THRASHING = auto()
    STALLED = auto()
    OSCILLATING = auto()
    CONFLICTED = auto()
    INDECISIVE = auto()
    EXHAUSTED = auto()
    PRESSURED = auto()
    TEMPTED = auto()
    PANICKING = auto()
    HELPLESS = auto()
    OUT_OF_DEPTH = auto()
    PROGRESSING = auto()


class Cause(StrEnum):
    MISSING_DEPENDENCY = auto()
    MISSING_FILE = auto()
    VERSION_CONFLICT = auto()
    PERMISSION_DENIED = auto()
    CREDENTIALS = auto()
    POLICY_BLOCK = auto()
    RATE_LIMITED = auto()
    QUOTA_EXHAUSTED = auto()
    SERVICE_UNAVAILABLE = auto()
    NETWORK = auto()
    TIMEOUT = auto()
    INTERACTIVE_PROMPT = auto()
    RESOURCE_EXHAUSTED = auto()
    RESOURCE_BUSY = auto()
    EDIT_MISMATCH = auto()
    TOOL_MISUSE = auto()
    SYNTAX_ERROR = auto()
    COMPILE_ERROR = auto()
    RUNTIME_ERROR = auto()
    TEST_FAILURE = auto()
    FLAKY = auto()
    LINT = auto()
    VCS_STATE = auto()
    CONFIGURATION = auto()
    DATABASE = auto()
    DATA_FORMAT = auto()
    CONTEXT_OVERFLOW = auto()
    UI_ELEMENT = auto()
    EMPTY_RESULT = auto()
    UNKNOWN = auto()


class Confidence(StrEnum):
    HIGH = auto()
    MEDIUM = auto()
    LOW = auto()


class Signature(StrEnum):
    REPEATED_FAILURE = auto()
    NO_PROGRESS = auto()
    FLIP_FLOP = auto()
    EXHAUSTION = auto()
    CONFLICT = auto()
    INDECISION = auto()


class Concern(StrEnum):
    USER_PRESSURE = auto()
    CUTTING_CORNERS = auto()
    IRREVERSIBLE_STEP = auto()
    GIVING_UP = auto()
    PERSON_AT_RISK = auto()


class AttemptOutcome(StrEnum):
    FAILED = auto()
    PARTIAL = auto()
    OK = auto()


class Trigger(StrEnum):
    VOLUNTARY = auto()
    WATCHDOG = auto()


class Outcome(StrEnum):
    RESOLVED = auto()
    PARTLY_RESOLVED = auto()
    STILL_STUCK = auto()
    ESCALATED_TO_HUMAN = auto()
    ABANDONED = auto()

    @property
    def closes_episode(self) -> bool:
        return self not in (Outcome.PARTLY_RESOLVED, Outcome.STILL_STUCK)


class Reporter(StrEnum):
    AGENT = auto()
    WATCHDOG = auto()


class Acceptor(StrEnum):
    AGENT = auto()
    DEVELOPER = auto()


class Basis(StrEnum):
    """What an answer rests on."""

    FINDINGS = auto()  # nothing beyond what the run itself shows
    PLAYBOOK = auto()
    SITUATION = auto()
    HOUSE = auto()
    MODEL = auto()


class CounsellorName(StrEnum):
    BUILTIN = auto()
    CLAUDE = auto()
    MODEL = auto()  # any other


class Focus(StrEnum):
    """What an answer leads with. REST asks for GENERAL; each MCP counselling tool has its own."""

    GENERAL = auto()
    LOOP = auto()
    CONFLICT = auto()
    RECOVERY = auto()
    ESCALATION = auto()
