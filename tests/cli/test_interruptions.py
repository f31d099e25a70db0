"""A closed pipe, a full disk, a signal or a silent source leaves no partial file and no process."""

import json
import os
import resource
import select
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import release_only

pytestmark = release_only

FIXTURES = Path(__file__).parent
SMALL = "--bits 1e4 --sequences 2 --tests Frequency"
# Each has its exit status.
COMMANDS = {
    "entropy pcg64 --window 1:0 --count 2e4 --conditioner n_in=512,n_out=256,nw=256": 0,
    "streams pcg64 --seeds 20 --span 256KiB --tests Gaps": 0,
    f"compare pcg64 biased:p=0.9 {SMALL}": 1,
    "run pcg64:as=f64 --window fixed:3 --tests outcomes,health,ent --bits 1e5 --sequences 1": 0,
    "run pcg64 --tests Gaps --span 256KiB --resume counts": 0,
    f"run wgan {SMALL}": 0,
    f"sweep data.bin --exec 'cat {{}}' {SMALL}": 0,
    f"report {shlex.quote(str(FIXTURES / 'device-1.json'))} --figures . --figure-format tex": 0,
}
each_command = pytest.mark.parametrize("command", COMMANDS, ids=lambda text: text[:24])


@pytest.fixture
def words(bitassay, data, command):
    os.utime("data.bin", (0, 0))  # A sweep waits for a file that may still be being written.
    return [*shlex.split(command), "-o", "a.html", "-o", "a.tex"]


@each_command
def test_a_closed_pipe_costs_no_output_and_a_full_one_is_an_error(bitassay, command, words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([bitassay.path, *words], stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == COMMANDS[command]
    assert Path("a.html").read_text().endswith("</html>\n")
    with open("/dev/full", "w") as full:
        done = subprocess.run([bitassay.path, *words], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"No space" in done.stderr


@each_command
def test_a_full_disk_is_an_error_and_leaves_no_file(bitassay, words):
    done = bitassay(
        *words, status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    )
    assert "cannot write" in done.err
    assert os.listdir() == ["data.bin"]


def start(bitassay, *words):
    """Its children inherit its standard error, so that pipe ends only when all of them have."""
    return subprocess.Popen(
        [bitassay.path, *words, "-o", "a.json"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        bufsize=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for_line(process, text):
    while select.select([process.stderr], [], [], 20)[0] and (line := process.stderr.readline()):
        if text in line.decode():
            return
    pytest.fail(f"it never printed '{text}'")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "command",
    [
        "entropy 'exec:SLEEP'",
        "entropy --claim 1 --restart 'exec:SLEEP'",
        "streams 'exec:SLEEP # {seed}'",
        "compare 'exec:SLEEP' pcg64",
        "run wgan --input 'exec:SLEEP'",
        "sweep data.bin --exec 'SLEEP # {}'",
    ],
)
def test_a_signal_leaves_no_file_and_no_process(bitassay, data, command, ending):
    os.utime("data.bin", (0, 0))
    sleep = "sleep 60 | (echo started >&2; sleep 60)"
    with start(bitassay, *shlex.split(command.replace("SLEEP", sleep))) as process:
        wait_for_line(process, "started")
        process.send_signal(ending)
        process.communicate(timeout=20)
    assert process.returncode == -ending
    assert os.listdir() == ["data.bin"]


@pytest.mark.parametrize("limit", ["--seconds=1", "--span=all"])
def test_a_source_that_falls_silent_gives_the_result_so_far(bitassay, data, limit):
    source = "exec:cat data.bin; sleep 60"
    with start(bitassay, "run", source, "--tests", "Gaps", limit, "--resume", "counts") as process:
        wait_for_line(process, "256 KiB")
        if limit == "--span=all":
            process.send_signal(signal.SIGINT)
        process.communicate(timeout=20)
    assert process.returncode == 0
    assert json.loads(Path("a.json").read_text())["settings"]["span"] == 2**21
    assert Path("counts").exists()
