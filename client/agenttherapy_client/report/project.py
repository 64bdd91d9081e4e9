"""A project's journal as a report."""

from agenttherapy_client.hosts.common.install import targets
from agenttherapy_client.report.phrasing import kind_name
from agenttherapy_client.report.summary import STOP, Incident, RunSummary, Summary
from agenttherapy_client.watchdog import project_journal
from agenttherapy_client.watchdog.folder import Folder


def read_project(folder: Folder, since: float) -> Summary:
    titles = {name: target.title for name, target in targets().items()}
    runs: dict[tuple[str, str], RunSummary] = {}
    for line in (line for line in project_journal.happened(folder) if line.at >= since):
        fresh = RunSummary(titles.get(line.host, line.host), line.run, started=line.at)
        run = runs.setdefault((line.host, line.run), fresh)
        step = run.length if line.kind == STOP else line.step
        run.incidents.append(Incident(line.kind, line.reason, step, step))
        run.kinds[line.kind] += 1
        run.length = max(run.length, step)
    summary = Summary(has_costs=False)
    for run in runs.values():
        summary.add(run)
    summary.standing = [
        f"Stopped until `agenttherapy release`: {folder.stop(name).handover}" for name in folder.stops()
    ]
    unmended = (line for line in project_journal.unmended(folder) if line.at >= since)
    summary.standing += [f"{kind_name(line.kind)}, neither undone nor admitted: {line.reason}" for line in unmended]
    return summary
