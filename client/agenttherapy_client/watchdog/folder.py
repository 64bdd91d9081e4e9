"""A project's `.agent-therapy` folder: private, git-ignored, bounded, and never reached through a link."""

import os
import stat
import time
from contextlib import suppress
from io import TextIOWrapper
from typing import NamedTuple

NAME = ".agent-therapy"
LOG = "watchdog.log"
LARGEST_LOG = 256 * 1024
MOST_FILES = 200
STOP_SUFFIX, UNMENDED_SUFFIX, ACCOUNT_SUFFIX = ".stop", ".unmended", "-account.md"
# Each group ages by itself. A stop never does: only a person lifts it.
_AGEING = ((".json", ".told", ACCOUNT_SUFFIX), (UNMENDED_SUFFIX,))
_FILED = "Hand-over "


class Stop(NamedTuple):
    handover: str
    handover_id: str = ""
    """The one whose answer lifts it."""
    until: int = 0
    """When the wait for that answer ends."""

    def saved(self) -> str:
        return f"{_FILED}{self.handover_id} {self.until}\n{self.handover}" if self.handover_id else self.handover


class Folder:
    def __init__(self, project: str) -> None:
        self.path = os.path.join(project, NAME)

    def open(self, name: str, flags: int = 0) -> TextIOWrapper:
        """The file, made if it is missing, open at its start for reading and writing."""
        if not self.has(name):
            with suppress(FileNotFoundError):  # a parallel hook may be clearing out the same files
                self._make_room()
        return self._open(name, flags)

    def read(self, name: str) -> str:
        if not self.has(name):
            return ""
        with self._open(name) as file:
            return file.read()

    def write(self, name: str, text: str) -> None:
        with self.open(name) as file:
            file.truncate(0)
            file.write(text)

    def append(self, name: str, line: str) -> None:
        """When the file is full, the older half of its lines goes."""
        with self.open(name, os.O_APPEND) as file:
            if os.fstat(file.fileno()).st_size > LARGEST_LOG:
                lines = file.readlines()
                file.truncate(0)
                file.writelines(lines[len(lines) // 2 + 1 :])
            file.write(line + "\n")

    def has(self, name: str) -> bool:
        return os.path.lexists(os.path.join(self.path, name))

    def first_time(self, name: str) -> bool:
        new = not self.has(name)
        self.open(name).close()
        return new

    def remove(self, name: str) -> None:
        self._refuse_link()
        os.unlink(os.path.join(self.path, name))

    def names(self, suffix: str) -> list[str]:
        return sorted(name for name in os.listdir(self.path) if name.endswith(suffix)) if self.has("") else []

    def stops(self) -> list[str]:
        return self.names(STOP_SUFFIX)

    def stop(self, name: str) -> Stop:
        saved = self.read(name)
        heading, _, handover = saved.partition("\n")
        handover_id, _, until = heading.removeprefix(_FILED).partition(" ")
        is_filed = heading.startswith(_FILED) and until.isdecimal()
        return Stop(handover, handover_id, int(until)) if is_filed else Stop(saved or "The agent was stuck.")

    def log(self, message: str) -> None:
        """One line. A folder that cannot be written must not cost the agent anything, so that is passed over."""
        # Imported here because most hook calls log nothing.
        from agenttherapy_client.reading.trace import brief

        line = f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {brief(' '.join(message.split()))}"
        with suppress(OSError):
            self.append(LOG, line)

    def _open(self, name: str, flags: int = 0) -> TextIOWrapper:
        self._refuse_link()
        path = os.path.join(self.path, name)
        flags |= os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
        descriptor = os.open(path, flags, 0o600)
        found = os.fstat(descriptor)
        if not stat.S_ISREG(found.st_mode) or found.st_nlink > 1:
            os.close(descriptor)
            raise OSError(f"{path} is not a plain file")
        return open(descriptor, "r+", encoding="utf-8", errors="replace")

    def _refuse_link(self) -> None:
        if os.path.islink(self.path):
            raise OSError(f"{self.path} is a symbolic link")

    def _make_room(self) -> None:
        with suppress(FileExistsError):
            os.mkdir(self.path, 0o700)  # never its parents: a project that was removed stays gone
        if not self.has(".gitignore"):
            with self._open(".gitignore") as file:
                file.write("*\n")
        for suffixes in _AGEING:
            files = [entry for entry in os.scandir(self.path) if entry.name.endswith(suffixes)]
            if len(files) >= MOST_FILES:
                files.sort(key=lambda entry: entry.stat(follow_symlinks=False).st_mtime)
                for entry in files[: MOST_FILES // 2]:
                    self.remove(entry.name)
