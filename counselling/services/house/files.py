"""A folder of house playbooks: one TOML file each, named after its id."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w
from django.utils.text import slugify

from accounts.refusals import InvalidRequest
from counselling.contract.operator_requests import PlaybookDocument
from counselling.contract.parsing import MAX_BODY_BYTES, parse
from counselling.services.house.documents import ID_RULE, is_an_id

SUFFIX = ".toml"


class Listing(NamedTuple):
    playbooks: dict[str, Path]
    others: list[Path]
    problems: list[str]


def listing(folder: Path) -> Listing:
    found = Listing({}, [], [])
    for path in _visible_files(folder):
        playbook_id = _id_of(path)
        if path.suffix.lower() != SUFFIX:
            found.others.append(path)
        elif not is_an_id(playbook_id):
            found.problems.append(f"{path}: Its name becomes the playbook's id. Use {ID_RULE}.")
        elif (first := found.playbooks.setdefault(playbook_id, path)) != path:
            found.problems.append(f"{path}: Its name gives the id {playbook_id}, as does {first}. Rename one.")
    return found


def read(path: Path) -> PlaybookDocument:
    try:
        if path.stat().st_size > MAX_BODY_BYTES:
            raise InvalidRequest(("body", f"It is over {MAX_BODY_BYTES // 1024} KiB, so it is no playbook"))
        return parse(PlaybookDocument, tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        problem = "Save it as UTF-8"
    except tomllib.TOMLDecodeError as error:
        problem = f"It is not valid TOML: {error}"
    except (RecursionError, ValueError):
        problem = "It is nested too deeply or holds too long a number"
    except OSError as error:
        problem = f"It cannot be read: {error.strerror}"
    raise InvalidRequest(("body", problem))


def write(path: Path, fields: dict[str, Any]) -> None:
    path.write_text(tomli_w.dumps(fields), encoding="utf-8")


def _visible_files(folder: Path) -> list[Path]:
    """Hidden ones are git's, an editor's or macOS's. Unlike a glob, this fails on a folder that it cannot read."""
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return [file for path in entries for file in (_visible_files(path) if path.is_dir() else [path])]


def _id_of(path: Path) -> str:
    name = path.stem.lower()
    return name if is_an_id(name) else slugify(name)
