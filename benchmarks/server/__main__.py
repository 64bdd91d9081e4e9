"""The server's speed and memory against its targets. Needs PostgreSQL and Redis installed, and 10 GB of disk."""

import argparse
import itertools
import sys

from benchmarks.server import measures
from benchmarks.server.stack import DATABASES

MEASURES = {
    measure.__name__: measure
    for measure in (
        measures.throughput,
        measures.mcp,
        measures.start,
        measures.growth,
        measures.memory,
        measures.answers,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.server", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    chosen = parser.parse_args()
    missed = False
    for name, database in itertools.product(chosen.only, chosen.database):
        for figure in MEASURES[name](database):
            met = figure.at_least <= figure.value <= figure.at_most
            target = f"at least {figure.at_least}" if figure.at_least else f"at most {figure.at_most}"
            line = f"{database:11}{figure.name:38}{figure.value:7.2f}  {target:13}{'' if met else 'MISSED':7}"
            print(line + figure.detail, flush=True)
            missed |= not met
    return missed


if __name__ == "__main__":
    sys.exit(main())
