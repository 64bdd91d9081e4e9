"""Exporting house playbooks to a folder, and importing them from one."""

from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path

from accounts.database import writing
from accounts.refusals import InvalidRequest
from accounts.services import audit
from counselling.models import HousePlaybook
from counselling.services.house import authoring, documents, files


class BadFiles(Exception):
    """Each argument is a file, its field if the fault lies in one, and what to change."""


@dataclass
class Exported:
    written: list[Path] = field(default_factory=list)
    overwritten: list[Path] = field(default_factory=list)
    unchanged: int = 0
    without_playbook: list[Path] = field(default_factory=list)


@dataclass
class Imported:
    not_read: list[Path]
    added: list[str] = field(default_factory=list)
    changed: dict[str, list[str]] = field(default_factory=dict)
    unchanged: int = 0
    without_file: list[str] = field(default_factory=list)


def export_to(folder: Path) -> Exported:
    """A file that says the same already keeps its comments and layout. No file is deleted."""
    folder.mkdir(parents=True, exist_ok=True)
    there, done = files.listing(folder), Exported()
    if there.problems:
        raise BadFiles(*there.problems)
    playbooks = list(HousePlaybook.objects.order_by("slug"))
    audit.record(None, audit.Action.EXPORTED, count=len(playbooks))
    for playbook in playbooks:
        former = there.playbooks.pop(playbook.slug, None)
        if former and _says_the_same(former, playbook):
            done.unchanged += 1
            continue
        path = former or folder / f"{playbook.slug}{files.SUFFIX}"
        files.write(path, documents.fields_of(playbook))
        (done.overwritten if former else done.written).append(path)
    done.without_playbook = list(there.playbooks.values())
    return done


def import_from(folder: Path, *, check_only: bool = False, prune: bool = False) -> Imported:
    """All or nothing. A playbook with no file stays, unless `prune` deletes it."""
    there = files.listing(folder)
    if prune and not there.playbooks:
        raise BadFiles(f"{folder}: It holds no {files.SUFFIX} file, so pruning would delete every playbook.")
    with writing():
        stored = HousePlaybook.objects.select_for_update().order_by("slug").in_bulk(field_name="slug")
        done, to_save = _compare(there, stored)
        if not check_only:
            for playbook in to_save:
                authoring.save(None, playbook)
            for slug in done.without_file if prune else ():
                authoring.delete(None, stored[slug])
    return done


def _compare(there: files.Listing, stored: dict[str, HousePlaybook]) -> tuple[Imported, list[HousePlaybook]]:
    done = Imported(there.others, without_file=[slug for slug in stored if slug not in there.playbooks])
    problems, to_save = list(there.problems), []
    for slug, path in there.playbooks.items():
        playbook = stored.get(slug) or HousePlaybook(slug=slug)
        try:
            changed = documents.fill(playbook, files.read(path))
        except InvalidRequest as refusal:
            problems += (_located(path, **error) for error in refusal.fields["errors"])
            continue
        if not changed:
            done.unchanged += 1
            continue
        to_save.append(playbook)
        if playbook.pk:
            done.changed[slug] = changed
        else:
            done.added.append(slug)
    if problems:
        raise BadFiles(*problems)
    return done, to_save


def _says_the_same(path: Path, playbook: HousePlaybook) -> bool:
    with suppress(InvalidRequest):
        return not documents.fill(copy(playbook), files.read(path))
    return False


def _located(path: Path, field: str, message: str) -> str:
    name, _, index = field.partition(".")
    place = "" if name == "body" else f" {name}, item {int(index) + 1}:" if index.isdecimal() else f" {field}:"
    return f"{path}:{place} {message}."
