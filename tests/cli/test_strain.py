"""Work past a stated limit, or past the memory, is refused with its cause."""

import json
import lzma
import os
import resource
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from conftest import release_only

pytestmark = release_only


def within(mebibytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20,) * 2)


@pytest.mark.parametrize(
    ("words", "way_out"),
    [
        ("run pcg64 --bits 2^30 --sequences 1", "lower --bits"),
        ("diagnose pcg64 --count 5e7", "--count"),
        ("windows pcg64 --sequences 100", "--sequences"),
        ("entropy" + " pcg64" * 40 + " --count 2e7", "--count"),
        ("streams pcg64 --seeds 2000 --span 1TiB", "lower --span"),
    ],
    ids=lambda text: text[:40],
)
def test_work_beyond_the_memory_is_refused(bitassay, words, way_out):
    assert way_out in bitassay.refusal(*words.split(), preexec_fn=within(600))


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("entropy pcg64 --count 100000001", "20 to 100,000,000"),
        ("entropy large", "more than 100,000,000 samples"),
        ("entropy --claim 1 --restart /dev/zero", "exactly 1,000,000"),
        ("streams pcg64 --seeds 0:18446744073709551615", "1 to 1,000,000 seeds"),
        ("streams pcg64 --seeds 1025 --span all", "only 1,024"),
        ("compare" + "".join(f" pcg64:seed={seed}" for seed in range(10_001)), "10,000"),
        ("run pcg64 --tests extended --span 513PiB", "512PiB"),
        ("run pcg64 --tests extended --resume large", "1024 MiB"),
        ("run values.txt --range 1:5000 --draws 4097", "4,096"),
        ("run values.txt --labels 0:2000000", "1,048,576 outcomes"),
        ("run values.txt --weights large", "64 MiB"),
        ("run onnx:model=large,input=normal,window=paper", "256 MiB"),
    ],
    ids=lambda text: text[:40],
)
def test_input_past_a_limit_is_refused_before_it_is_held(bitassay, data, words, limit):
    Path("values.txt").write_text("2\n3\n")
    Path("large").write_bytes(data)
    os.truncate("large", 2**30 + 1)
    assert limit in bitassay.refusal(*words.split(), preexec_fn=within(250))


@pytest.mark.parametrize("mebibytes", [200, 600])
@pytest.mark.parametrize(
    "words",
    [
        "entropy pcg64 --window 1:0 --count 2e4",
        "streams pcg64 --seeds 200 --span 1MiB --tests Gaps",
    ],
)
def test_threads_are_limited_to_those_with_room_for_a_stack(bitassay, words, mebibytes):
    many = bitassay(*words.split(), "--threads", 64, preexec_fn=within(mebibytes))
    assert many.out == bitassay(*words.split(), "--threads", 1).out


def test_a_file_that_needs_more_memory_to_unpack_is_not_called_damaged(bitassay, data):
    packed = bytearray(lzma.compress(data, preset=0))
    packed[16] = 36  # The first block's header now asks for a dictionary of 1 GiB.
    packed[20:24] = zlib.crc32(packed[12:20]).to_bytes(4, "little")
    Path("a.xz").write_bytes(packed)
    bitassay("run", "a.xz", "--tests", "Frequency")
    assert "too little memory" in bitassay.refusal("run", "a.xz", preexec_fn=within(600))


def test_streams_take_rows_of_text_of_any_length_but_only_of_one(bitassay):
    rows = np.random.default_rng(1).integers(0, 2**32, (30, 3000), "u4")
    words = ["--width", 32, "--tests", "Frequency", "-o", "a.json"]
    np.save("rows.npy", rows)
    np.savetxt("rows.csv", rows, "%d", ",")
    hashes = set()
    for name in ("rows.npy", "rows.csv"):
        bitassay("streams", name, *words, status=(0, 1))
        hashes.add(json.loads(Path("a.json").read_text())["streams"]["sha256"])
    assert len(hashes) == 1

    uneven = rows[:, :400].tolist()
    uneven[20].append(uneven[21].pop())
    Path("rows.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in uneven))
    assert "line 21 has 401 values" in bitassay.refusal("streams", "rows.csv", *words)


def test_the_standard_runs_sequences_fit_in_little_memory(bitassay):
    bitassay("run", "pcg64", "--sequences", 20, preexec_fn=within(300))


@pytest.mark.parametrize("unit", [b"\0", b"0 1\n", b" ", b"\n"])
def test_a_file_that_expands_without_end_is_refused(bitassay, unit):
    frame = subprocess.run(["zstd"], input=unit * 2**24, capture_output=True, check=True).stdout
    Path("bomb.zst").write_bytes(frame * 1000)
    assert "bomb.zst" in bitassay.refusal(
        "run", "bomb.zst", "--tests", "Frequency", preexec_fn=within(600)
    )


def test_a_file_cut_short_while_it_is_read_is_an_error(bitassay):
    bitassay("generate", "pcg64", "--bits", "2^26", "-o", "bits.bin")
    os.mkfifo("copy")
    words = [bitassay.path, "run", "bits.bin", "--save-bits", "copy", "-o", "a.json"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        with open("copy", "rb") as copy:  # The run cannot get ahead of this reader.
            copy.read(1)
            os.truncate("bits.bin", 1 << 22)
            copy.read()
        assert "cut short" in process.stderr.read()
    assert process.returncode == 2 and not Path("a.json").exists()


def peak_kibibytes(*words):
    """A small process starts it, since a child's peak begins at its parent's size."""
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", script, *words]))


def test_a_sweeps_json_is_never_whole_in_memory_as_a_document(bitassay):
    bitassay("generate", "pcg64", "--bits", "2^20", "-o", "bits")
    os.utime("bits", (0, 0))
    peaks = []
    for numbers in (range(2), range(2, 32)):
        for number in numbers:
            os.symlink("bits", f"{number}.bin")
        sweep = peak_kibibytes(bitassay.path, "sweep", "*.bin", "--threads", "1", "-o", "a.json")
        peaks.append((sweep, peak_kibibytes(bitassay.path, "report", "a.json")))
    # As a document, a result takes about 1 MB.
    assert all(many - few < 30 * 400 for few, many in zip(*peaks, strict=True)), peaks


def test_a_report_that_outgrows_the_memory_is_an_error(bitassay):
    Path("a.json").write_text('{"rows": [' + "[]," * 6_000_000 + "[]]}")
    assert "out of memory" in bitassay.refusal("report", "a.json", preexec_fn=within(300))
