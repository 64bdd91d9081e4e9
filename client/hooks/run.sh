#!/bin/sh
# Runs the client on the first Python that can. A hook always exits 0, as any other status could deny a tool call.
for python in python3 python python3.14 python3.13 python3.12 python3.11 python3.10; do
    command -v "$python" >/dev/null || continue
    # One that is too old, or a version manager's stand-in with nothing behind it, fails before it reads the event.
    "$python" -I -S "${0%/*}/../agenttherapy_client/launch.py" "$@" && exit 0
done
problem="Agent Therapy: the watchdog cannot start, so nothing is watched. It needs Python 3.10 or newer on the PATH."
if [ "$1" = hook ]; then
    echo "{\"systemMessage\": \"$problem\"}"
else
    echo "$problem" >&2
    exit 1
fi
