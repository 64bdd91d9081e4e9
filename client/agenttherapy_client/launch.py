"""What hosts run, by its path: `python -I -S launch.py hook HOST` or `... launch.py mcp`.

Started like that, Python skips site-packages and the project's own modules, which is both faster and safer.
"""

import gc
import os
import sys

TOO_OLD = 78

if __name__ == "__main__":
    if sys.version_info < (3, 10):  # noqa: UP036 - the plugin runs on whichever Python it finds
        sys.exit(TOO_OLD)
    sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    if sys.argv[1] == "mcp":
        from agenttherapy_client.cli import main as command

        sys.exit(command(["mcp"]))

    # The process lives for milliseconds, so collecting garbage and tidying up at the end would be time wasted.
    gc.disable()
    from agenttherapy_client.hook.respond import main

    main(sys.argv[2])
    os._exit(0)
