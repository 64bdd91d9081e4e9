import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.service import CHECKOUT

ONLY_LOOPBACK = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
BRING_UP_LOOPBACK = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@pytest.fixture(scope="session")
def node_modules():
    """The pinned hosts, in a scratch folder. TEST_HOSTS_DIR names one to keep, which saves a download of 1.5 GB."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("TEST_HOSTS_DIR") or scratch).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(__file__).with_name("package.json"), folder)
        subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True)
        yield folder / "node_modules"


@pytest.fixture
def project(tmp_path):
    for name in ("app", "home", "tmp", "bin"):
        (tmp_path / name).mkdir()
    return tmp_path / "app"


@pytest.fixture
def play(project):
    """Runs (command, scripted calls) turns with a clean environment, a scratch home and no network but loopback."""
    scratch = project.parent
    for program in ("node", "agenttherapy"):
        (scratch / "bin" / program).symlink_to(shutil.which(program, path=f"{sys.prefix}/bin:{os.environ['PATH']}"))
    clean = {"PATH": f"{scratch}/bin:/usr/bin:/bin:/usr/sbin", "HOME": f"{scratch}/home", "TMPDIR": f"{scratch}/tmp"}
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]

    def run(*turns, environment, files=None):
        scene = {"project": str(project), "turns": turns, "environment": environment, "files": files or {}}
        command = [*ONLY_LOOPBACK, *as_root, *BRING_UP_LOOPBACK, sys.executable, "-m", "tests.hosts.stage"]
        options = {"cwd": CHECKOUT, "env": clean | {"SHELL": "/bin/bash"}, "stdout": subprocess.PIPE, "check": True}
        return json.loads(subprocess.run(command, input=json.dumps(scene, default=str).encode(), **options).stdout)

    return run
