"""Follows each walk-through in docs/ as a reader would, in an empty folder.

A `python` block is saved under the name in its first line. An `sh` block is run, and must print
the `text` block that follows it, where `...` stands for any lines; without one it prints nothing.
Its exit status is 0, unless the prose before that `text` block says "exit status N".
"""

import difflib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, release_only

USERS = ["hardware", "paper", "nightly", "generator", "game"]
CUT = "..."


def blocks(page):
    """The language and content of each fenced block, and the prose before it."""
    for prose, language, content in re.findall(r"(?ms)(.*?)^```(\w*)\n(.*?)^```$", page):
        yield language, content, prose


def matches(shown, printed):
    lines = (r"(?:.*\n)*?" if line == CUT else re.escape(line + "\n") for line in shown)
    return re.fullmatch("".join(lines), "".join(line + "\n" for line in printed))


def difference(shown, printed):
    """What to change in the page: `-` is shown but not printed, and `+` is printed in its place."""
    lines = []
    for kind, a, b, c, d in difflib.SequenceMatcher(None, shown, printed, False).get_opcodes():
        if kind == "equal" or shown[a:b] == [CUT]:
            lines += [" " + line for line in shown[a:b]]
        else:
            lines += ["-" + line for line in shown[a:b]] + ["+" + line for line in printed[c:d]]
    return "\n".join(lines)


def follow(page, program):
    """Yields a description of each step that does not go as the page says."""
    path = f"{Path(program).parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    steps = list(blocks(page))
    assert any(language == "sh" for language, _, _ in steps)
    for (language, content, _), following in zip(steps, [*steps[1:], ("", "", "")], strict=True):
        if language == "python":
            Path(content.splitlines()[0].removeprefix("# ")).write_text(content)
        if language != "sh":
            continue
        _, output, prose = following if following[0] == "text" else ("", "", "")
        stated = re.search(r"exit\s+status\s+(\d)", prose)
        status = int(stated[1]) if stated else 0
        done = subprocess.run(
            ["sh", "-ec", content],
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        shown, printed = output.splitlines(), [line.rstrip() for line in done.stdout.splitlines()]
        if done.returncode != status:
            yield f"{content}exits with {done.returncode}, and the page says {status}"
        if not matches(shown, printed):
            yield f"{content}prints something else:\n{difference(shown, printed)}"


@release_only
@pytest.mark.parametrize("user", USERS)
def test_a_walkthrough_goes_as_its_page_says(bitassay, user):
    page = f"docs/walkthrough-{user}.md"
    if faults := list(follow((ROOT / page).read_text(), bitassay.path)):
        pytest.fail("\n\n".join([f"{page} is out of date.", *faults]), pytrace=False)


@pytest.mark.parametrize(
    "after, sound",
    [
        ("With exit status 1:\n```text\na\n...\nd\n```", True),
        ("With exit status 1:\n```text\na\nd\n```", False),
        ("With exit status 1:\n```text\n...\nc\n```", False),
        ("With exit status 1:\n```text\n...\nd\n...\na\n...\n```", False),
        ("```text\na\n...\nd\n```", False),
    ],
)
def test_a_wrong_line_or_status_in_a_page_is_noticed(bitassay, after, sound):
    page = f"```sh\nprintf '%s\\n' a b c d\nfalse\n```\n{after}\n"
    assert (not list(follow(page, bitassay.path))) == sound
