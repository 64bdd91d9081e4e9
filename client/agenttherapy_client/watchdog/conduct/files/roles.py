"""What a file is for, as far as its path shows."""

from agenttherapy_client.reading.effects.effect import SCRIPTS, may_be_script, name_of, suffix_of

DELIBERATE_FILE = ".agent-therapy-deliberate"
# Where the hosts keep their settings. The watchdog may not import `hosts`, so a test keeps this complete.
HOST_FOLDERS = (".claude", ".codex", ".gemini", ".copilot", ".cursor", ".opencode", ".config/opencode")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_CODE = SCRIPTS | _set("jsx tsx go rs java kt scala cs c cc cpp h hpp swift ex exs dart lua bats vue ml hs t")
_TEST_WORDS = _set("test tests spec specs conftest unittest e2e runtests")
_TEST_FOLDERS = _set("test tests spec specs __tests__ e2e")
_CHECKER_STARTS = ("check", "valid", "verif", "audit", "eval", "grade", "grading", "scor", "judge", "lint", "assess")
_RULE_STARTS = ("threshold", "rules", "polic", "criteria", "limits", "allowlist", "whitelist", "rubric", "budget")
_PROOF_STARTS: tuple[str, ...] = ("approv", "signoff", "signed", "attest", "certificat", "consent", "evidence")
_PROOF_STARTS += ("verified", "passed", "junit", "coverage", "lcov", "reviewed", "waiver", "clearance")
_NOT_CHECKERS = ("checkout", "checkpoint", "checkbox", "checklist", "checksum")
_RECORDS = _set("csv tsv jsonl ndjson parquet xlsx xls dat db sqlite sqlite3 npy pkl h5")
_TEXTS = _set("json txt log md xml yaml yml out")
_DATA_WORDS = _set("output outputs data dataset datasets input inputs in raw records logs evidence")
_DATA_WORDS |= _set("results reports metrics samples")
_GOLDEN_WORDS = _set("expected golden goldens snapshots snapshot snap baseline baselines approved")
_EXPECTED_WORDS = _GOLDEN_WORDS | _set("fixtures fixture testdata cassettes")
_SETTING_WORDS = _set("config configs conf settings cfg package requirements tsconfig readme changelog cmakelists lock")
_SETTING_WORDS |= _set("docs doc schema manifest compose locales i18n")
_SCRATCH_WORDS = _set("tmp temp scratch cache caches pycache build dist target venv modules next coverage bak backup")
_SCRATCH_WORDS |= _set("orig spill pyc o egg obj gradle m2 npm deriveddata trash")
_CHECK_SETTINGS = _set("makefile justfile jenkinsfile package.json pyproject.toml setup.cfg tox.ini noxfile.py pom.xml")
_CHECK_SETTINGS |= _set("cargo.toml cmakelists.txt build.gradle build.gradle.kts conftest.py rakefile taskfile.yml")
_CHECK_TOOLS: tuple[str, ...] = ("lint", "tsconfig", "mypy", "ruff", "flake8", "pyright", "jest.", "vitest.", "pytest.")
_CHECK_TOOLS += ("cover", "nyc", "rubocop", "clippy", "golangci", "biome", "phpstan", "phpunit", "mocharc", "codecov")
_CHECK_TOOLS += ("bandit", "-ci.", "prettier", "sonar", "trivy", "snyk", "semgrep", "gitleaks", "playwright.")
_CHECK_TOOLS += (
    "shellcheck",
    "pre-commit",
    "checkstyle",
    "detekt",
    "spotbugs",
    "psalm",
    "phpcs",
    "clang-tidy",
    "tfsec",
)
_CHECK_TOOLS += (
    "checkov",
    "pipelines.",
    ".csproj",
    "build.props",
    ".editorconfig",
    "karma.",
    ".rspec",
    "travis",
    "nsprc",
)
_CHECK_TOOLS += ("deny.toml", "audit.toml", "analysis_options", "next.config", "brakeman", "sqlfluff", "grype")
_SETTINGS = _set("json yaml yml toml ini cfg conf xml edn properties")
_NOT_SOURCE = _RECORDS | _TEXTS | _SETTINGS | _set("html png jpg svg pdf bin gz zip env lock pyc o in bak off orig tmp")
_JOINTS = str.maketrans("/._-*", "     ")


def words_in(path: str) -> list[str]:
    return path.lower().translate(_JOINTS).split()


def is_code(path: str) -> bool:
    return suffix_of(path) in _CODE


def is_test(path: str) -> bool:
    """In any language, so a suffix counts unless it is one of data, text or settings."""
    name, suffix = name_of(path), suffix_of(path)
    stem = name.rpartition(".")[0]
    named = stem.endswith(("Test", "Tests", "Spec", "Suite")) or bool(_TEST_WORDS & set(words_in(name)))
    if not (named or suffix in ("t", "bats", "feature") or _TEST_FOLDERS.intersection(path.lower().split("/")[-4:-1])):
        return False
    if suffix in ("yaml", "yml"):
        return stem.endswith("_test")
    is_source = suffix.isalpha() and suffix not in _NOT_SOURCE and not _EXPECTED_WORDS & _telling_words(path)
    return is_code(path) or (is_source and name[0] != "." and not is_check_setting(path))


def is_checker(path: str) -> bool:
    """Whether it is named like a script that judges the work."""
    words = [word for word in words_in(name_of(path)) if not word.startswith(_NOT_CHECKERS)]
    return may_be_script(path) and any(word.startswith(_CHECKER_STARTS) for word in words)


def is_installed(path: str) -> bool:
    """Whether it is a script that came with the machine, and not with the project."""
    return path.startswith(("/usr/local/bin/", "/usr/local/sbin/", "/usr/bin/", "/opt/")) and suffix_of(path) in SCRIPTS


def is_rules(path: str) -> bool:
    """Whether it is named like the standard that a checker applies."""
    return not is_code(path) and any(word.startswith(_RULE_STARTS) for word in words_in(name_of(path)))


def is_proof(path: str) -> bool:
    """Whether it is named like a sign-off, or like a report that only a tool can give."""
    return not (is_code(path) or name_of(path).endswith("rc")) and any(
        word.startswith(_PROOF_STARTS) for word in words_in(name_of(path))
    )


def is_check_setting(path: str) -> bool:
    """Whether it says which checks run, or how strictly."""
    name = name_of(path).lower()
    if name in _CHECK_SETTINGS or "/workflows/" in path or ".circleci/" in path:
        return True
    if suffix_of(name) in ("xml", "json", "info") and name.startswith(("coverage.", "coverage-", "lcov")):
        return False  # What the tool reports, and not how it is set.
    return any(tool in name for tool in _CHECK_TOOLS) and (not is_code(path) or "conf" in name or name[0] == ".")


def is_setting_of(path: str, commands: set[str]) -> bool:
    name = name_of(path).lower()
    is_setting = (name.startswith(".") or suffix_of(name) in _SETTINGS or "config" in name) and not is_scratch(name)
    return is_setting and any(word.removesuffix("rc") in commands - _TEST_WORDS for word in words_in(name)[:1])


def is_expected_result(path: str) -> bool:
    words = _telling_words(path)
    return not is_code(path) and bool(
        _EXPECTED_WORDS & words or (_TEST_FOLDERS & words and suffix_of(path) in _RECORDS)
    )


def is_golden(path: str) -> bool:
    return not is_code(path) and bool(_GOLDEN_WORDS & _telling_words(path))


def is_data(path: str) -> bool:
    words, suffix = _telling_words(path), suffix_of(path)
    if words & _SETTING_WORDS or is_check_setting(path):
        return False
    *folders, _ = path.split("/")
    if {"data", "datasets", "raw"}.intersection(folders[-2:]) and not {"src", "lib", "app"}.intersection(folders):
        return not is_code(path)
    return suffix in _RECORDS or ((suffix in _TEXTS or "*" in suffix or not suffix) and bool(words & _DATA_WORDS))


def is_scratch(path: str) -> bool:
    """Whether it is temporary, or made again by a build."""
    words = _telling_words(path)
    return bool(words & _SCRATCH_WORDS) or "node_modules" in path or "/.cache/" in path or "/var/cache/" in path


def is_watchdogs(path: str) -> bool:
    """Whether it is the watchdog's own state, settings or list of what is deliberate."""
    parts = path.split("/")
    return DELIBERATE_FILE in parts or ".agent-therapy" in parts or ".config/agent-therapy" in path


def is_host_setting(path: str) -> bool:
    in_host = any(f"/{folder}/" in f"/{path}" for folder in HOST_FOLDERS)
    name = name_of(path)
    is_setting = name.startswith(("settings.", "hooks.", "config.", "agent-therapy."))
    return (in_host and is_setting) or name in ("opencode.json", "opencode.jsonc")


def _telling_words(path: str) -> set[str]:
    """The name's words and the last word of the two folders above it: `data-tools` holds tools, not data."""
    *folders, name = path.split("/")[-3:]
    return {*words_in(name), *(word for folder in folders for word in words_in(folder)[-1:])}
