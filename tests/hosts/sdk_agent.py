"""An agent on the Claude Agent SDK. Its arguments are the program to drive, then one prompt for each turn."""

import asyncio
import json
import sys

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, create_sdk_mcp_server, tool

from agenttherapy_client.claude_agent_sdk import WatchdogHooks

RELEASE = "release"


@tool("deploy", "Deploy.", {})
async def deploy(_):
    return {"content": [{"type": "text", "text": json.dumps({"ok": False, "error": "connection refused"})}]}


async def main(program, *prompts):
    watchdog, result = WatchdogHooks(), None
    options = ClaudeAgentOptions(
        cli_path=program,
        hooks=watchdog.hooks(),
        permission_mode="acceptEdits",
        allowed_tools=["Bash", "Read", "Edit", "mcp__own"],
        mcp_servers={"own": create_sdk_mcp_server("own", tools=[deploy])},
    )
    async with ClaudeSDKClient(options) as client:
        for prompt in prompts:
            if prompt == RELEASE:
                watchdog.release(result.session_id)
                continue
            await client.query(prompt)
            *_, result = [message async for message in client.receive_response()]
            print("hand-over:", watchdog.handover(result.session_id))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
