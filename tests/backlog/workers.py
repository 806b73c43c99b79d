"""A scripted model for many workers at once: each writes the file that its task names."""

import re

from cody.testing.api import Turn
from tests.runs.scenario import WHICH
from tests.support import done, tool_results

APPROVAL = done("No findings.\nVerdict: apply.")


def writer(output_tokens=20):
    def turn(body):
        if "Your role: reviewer" in str(body["system"]):
            return APPROVAL
        name = re.search(r"Write (\w+)", str(body["messages"][0]))[1]
        if tool_results(body):
            return done(f"Wrote {name}.", [WHICH] if name == "unsure" else [])
        call = ("Write", {"file_path": f"{name}.txt", "content": name})
        return Turn(tools=[call], output_tokens=output_tokens)

    return turn
