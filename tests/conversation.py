"""The official MCP client, held to a number of calls."""

import asyncio
import re

from harness import BINARY

from mcp import Client, StdioServerParameters


def converse(studio, most_calls, story):
    """Runs `story(say)` in a fresh client."""
    calls = []

    async def run():
        server = StdioServerParameters(command=BINARY, args=["mcp"], env=studio.env)
        async with Client(server) as agent:

            async def say(tool, **arguments):
                calls.append(tool)
                return (await agent.call_tool(tool, arguments)).content[0].text

            return await story(say)

    result = asyncio.run(run())
    assert len(calls) <= most_calls, calls
    return result


def applied(reply):
    assert reply.startswith("outcome=applied"), reply
    return re.search(r"change=(c\d+)", reply)[1]


def plan_of(reply):
    assert "NEEDS_CONFIRMATION" in reply, reply
    return re.search(r"plan=(p\d+)", reply)[1]
