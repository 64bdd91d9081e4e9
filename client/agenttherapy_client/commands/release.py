from argparse import Namespace
from pathlib import Path

from agenttherapy_client.errors import InputError
from agenttherapy_client.watchdog.folder import Folder


def release(options: Namespace) -> int:
    """Lift the hard stop from the project's conversations."""
    if not options.folder.is_dir():
        raise InputError(f"{options.folder} is not a folder.")
    folder = nearest_folder(options.folder)
    stops = folder.stops()
    for name in stops:
        print(folder.stop(name).handover, end="\n\n")
        folder.remove(name)
    print(f"Released {len(stops)} in {folder.path}." if stops else f"No conversation is stopped in {folder.path}.")
    return 0


def nearest_folder(start: Path) -> Folder:
    """The watchdog's folder for the project that `start` is in."""
    start = start.resolve()
    folders = [Folder(str(project)) for project in (start, *start.parents)]
    return next((folder for folder in folders if Path(folder.path).is_dir()), folders[0])
