import time
from argparse import Namespace
from pathlib import Path

from agenttherapy_client.commands.release import nearest_folder
from agenttherapy_client.errors import InputError
from agenttherapy_client.recordings.transcripts import hosts_with_transcripts
from agenttherapy_client.report.history import read_history
from agenttherapy_client.report.page import report_page
from agenttherapy_client.report.project import read_project
from agenttherapy_client.report.terminal import report_lines
from agenttherapy_client.user_files import write_text


def report(options: Namespace) -> int:
    """List this project's alarms, and exit 1 after a stop or an unmended cut corner. Nothing is sent."""
    if options.days is not None and not options.days > 0:
        raise InputError("--days must be more than 0.")
    if options.html and (options.html.is_dir() or not options.html.parent.is_dir()):
        raise InputError(f"--html needs a file's name in a folder that exists, and {options.html} is none.")
    since, folder = time.time() - options.days * 86400 if options.days else 0.0, nearest_folder(Path())
    summary = read_history(since) if options.history else read_project(folder, since)
    if options.history and not summary.hosts:
        print(f"No conversations were found in {', '.join(str(host.folder) for host in hosts_with_transcripts())}.")
        return 0
    if options.history or folder.has(""):
        print(*report_lines(summary), sep="\n")
    else:
        print("No hook has run in this project. For past conversations, run: agenttherapy report --history")
    if options.html:
        write_text(options.html, report_page(summary))
        print(f"Wrote {options.html}")
    return int(bool(summary.standing))
