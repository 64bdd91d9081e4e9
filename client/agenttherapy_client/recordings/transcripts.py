"""Finds the reader for a host's transcript, and keeps its faults to one record."""

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts import HOSTS, part_of
from agenttherapy_client.hosts.common.events import Payload, is_our_own
from agenttherapy_client.hosts.common.install import BaseInstall, targets
from agenttherapy_client.hosts.common.transcript import Entry


def hosts_with_transcripts() -> list[BaseInstall]:
    return [target for target in targets().values() if target.transcript_patterns]


def titles_with_transcripts(conjunction: str) -> str:
    """As in "A, B or C". It asks the classes, so that the command's help needs no home folder."""
    installs = (part_of(name, "Install") for name in HOSTS)
    *others, last = (install.title for install in installs if install.transcript_patterns)
    return f"{', '.join(others)} {conjunction} {last}"


class Reader:
    def __init__(self, host: BaseInstall) -> None:
        self.host, self.transcript = host, part_of(host.name, "Transcript")()

    def entries(self, record: Payload) -> list[Entry]:
        try:
            return [entry for entry in self.transcript.read(record) if not is_our_own(entry.event)]
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            raise InputError(f"not a {self.host.title} message ({type(error).__name__}).") from None

    def close(self) -> list[Entry]:
        return list(self.transcript.close())


def reader_for(record: Payload) -> Reader | None:
    readers = map(Reader, hosts_with_transcripts())
    return next((reader for reader in readers if reader.transcript.recognises(record)), None)
