"""The official MCP client, held to a number of calls.

`pytest -k test_job_` runs the twelve jobs of docs/recipes.md.
"""

import asyncio
import contextlib
import re

from harness import BINARY

from mcp import Client, StdioServerParameters

PLACE = (
    "[[t == song.view.selected_track for t in song.tracks],"
    " list(song.scenes).index(song.view.selected_scene),"
    " song.view.detail_clip and song.view.detail_clip.length,"
    " song.loop, song.loop_start, song.loop_length, [t.solo for t in song.tracks]]"
)


def converse(studio, most_calls, story):
    """Runs `story(say)` in a fresh client."""
    calls = []

    async def run():
        server = StdioServerParameters(command=BINARY, args=["mcp"], env=studio.env)
        async with Client(server) as agent:

            async def say(tool, **arguments):
                calls.append(tool)
                return (await agent.call_tool(tool, arguments)).content[0].text

            # Raised inside the client, a failure would come wrapped in its task groups.
            (ending,) = await asyncio.gather(story(say), return_exceptions=True)
        if isinstance(ending, BaseException):
            raise ending
        return ending

    result = asyncio.run(run())
    assert len(calls) <= most_calls, calls
    return result


def ask(studio, tool, **arguments):
    """One call in a client of its own: for what a job promises beside its main path."""
    return converse(studio, 1, lambda say: say(tool, **arguments))


def take_back(studio, *changes):
    """In one revert."""
    return applied(ask(studio, "revert_change", change=", ".join(changes), apply=True))


def settle_in(live, solo=None):
    """Gives the producer a selection, a loop and perhaps a solo that are not Live's defaults."""
    live("song.view.selected_scene = song.scenes[2]")
    live("song.loop_start = 4.0; song.loop_length = 8.0; song.loop = True")
    live.wait_for("song.loop")
    if solo:
        live(f"{solo}.solo = True")


@contextlib.contextmanager
def undisturbed(live):
    """The producer's selection, loop and solos are afterwards as they were."""
    before = live(PLACE)
    yield
    after = live(PLACE)
    assert after == before, (before, after)


def applied(reply):
    assert reply.startswith("outcome=applied"), reply
    return re.search(r"change=(c\d+)", reply)[1]


def plan_of(reply):
    assert "NEEDS_CONFIRMATION" in reply, reply
    return re.search(r"plan=(p\d+)", reply)[1]
