import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from agenttherapy_client.api.client import Client
from agenttherapy_client.commands.release import nearest_folder
from agenttherapy_client.commands.trial import trial_problem
from agenttherapy_client.errors import InputError, ServiceError
from agenttherapy_client.hosts.common.install import BaseInstall, targets
from agenttherapy_client.settings import DEFAULT_URL, load_settings, seconds_to_wait
from agenttherapy_client.user_files import read_text
from agenttherapy_client.watchdog.deliberate import read_rules
from agenttherapy_client.watchdog.folder import LOG

OK, NOTE, PROBLEM = "ok", "note", "problem"
Findings = Iterator[tuple[str, str]]


def doctor(options: Namespace) -> int:
    """Run each host's hook and, with a key, check the address, the key and the terms."""
    findings = [*_service(), *(finding for target in targets().values() for finding in _host(target)), *_project()]
    for verdict, text in findings:
        print(f"{verdict:<8}{text}")
    return int(any(verdict == PROBLEM for verdict, _ in findings))


def _service() -> Findings:
    client, part = Client(framework="cli", timeout=10), "address"
    if not client.api_key:
        yield OK, "service: none. With no key the watchdog works by itself and sends nothing"
        if client.url != DEFAULT_URL:
            yield NOTE, f"key: none for {client.url}. To use that service, run: agenttherapy setup"
        return
    try:
        version = client.terms()["terms_version"]
        yield OK, f"address: {client.url}"
        part = "key"
        owner = client.me()
    except ServiceError as error:
        yield PROBLEM, f"{part}: {error}"
        return
    yield OK, f"key: {owner['sessions_today']} of {owner['limits']['sessions_per_day']} sessions used today"
    if owner["terms_accepted"]:
        yield OK, f"terms: version {version} is accepted"
    else:
        yield PROBLEM, f"terms: version {version} is not accepted. Run: agenttherapy setup"


def _host(target: BaseInstall) -> Findings:
    try:
        if target.is_installed():
            found = filter(None, [trial_problem(target), *target.problems()])
            problems = [(PROBLEM, f"{target.name}: {problem}") for problem in found]
            yield from problems or [(OK, f"{target.name}: installed, and its hook ran")]
            for path in target.to_install().edited:
                yield NOTE, f"{target.name}: you have edited {path}, so install leaves it as it is"
        elif target.folder.is_dir():
            yield NOTE, f"{target.name}: hooks are missing. To add them, run: agenttherapy install {target.name}"
    except (InputError, OSError) as error:
        yield NOTE, f"{target.name}: not checked. {error}"


def _hard_stop() -> Findings:
    settings = load_settings()
    yield NOTE, f"hard stop: {'on' if settings.hard_stop else 'off'}"
    try:
        seconds = seconds_to_wait(settings.answer_wait)
    except InputError as error:
        yield PROBLEM, f"answer wait: {error}"
        return
    if seconds and settings.hard_stop and settings.api_key:
        yield NOTE, f"answer wait: {seconds:g} seconds"
    elif seconds:
        yield PROBLEM, "answer wait: it is set, but needs both the hard stop and a key"


def _project() -> Findings:
    folder = nearest_folder(Path())
    yield from _hard_stop()
    yield from ((PROBLEM, f"project: {problem}") for problem in read_rules(os.path.dirname(folder.path))[1])
    if os.path.islink(folder.path):
        yield PROBLEM, f"project: {folder.path} is a symbolic link, so the watchdog keeps no state there"
        return
    if not os.access(folder.path if folder.has("") else Path(folder.path).parent, os.W_OK):
        yield PROBLEM, f"project: {folder.path} cannot be written, so the watchdog keeps no state there"
        return
    if stops := folder.stops():
        yield NOTE, f"project: stopped conversations: {len(stops)}. To lift the stop, run: agenttherapy release"
    for line in read_text(Path(folder.path, LOG)).splitlines()[-1:]:
        yield NOTE, f"project: the latest line of {LOG} is {line!r}"
