import hashlib
import json
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import release_only

WEAK = "mt19937 mt19937-64 xorshift128plus xoroshiro128plus drand48 lcg64 minstd randu"
SPAN = ["--tests", "extended", "--span", "2^27"]


@release_only
@pytest.mark.parametrize("generator", WEAK.split())
def test_weak_generators_fail_from_the_generator_and_from_a_file(bitassay, generator):
    assert bitassay.result(generator, *SPAN, status=1)["settings"]["span"] <= 2**22
    bitassay("generate", generator, "--bits", "2^23", "-o", "bits.bin")
    bitassay.result("bits.bin", "--tests", "extended", status=1)


@release_only
def test_a_cipher_passes_on_the_default_span(bitassay):
    result = bitassay.result("chacha20", "--tests", "extended", status=0)
    assert result["settings"]["span"] == 8 * 256 * 2**20
    assert result["skipped"] == result["notes"] == []
    assert "no failure up to 268,435,456 bytes" in bitassay("report", "result.json").out


@release_only
def test_either_byte_order_is_covered(bitassay):
    for order in ("le", "be"):
        words = ["drand48", "--bits", "2^21", "--format", f"u32{order}", "-o", f"{order}.bin"]
        bitassay("generate", *words)
        result = bitassay.result(f"{order}.bin", "--tests", "BirthdaySpacings", status=1)
        assert f"{order})" in result["verdict"]["findings"][0]["label"]


def test_the_learned_generator_shows_in_its_values(bitassay):
    result = bitassay.result("wgan", "--tests", "ValueDependence", "--span", "2^22", status=1)
    assert "depend on" in result["verdict"]["findings"][0]["symptom"]


def test_both_batteries_give_one_verdict_and_two_tables(bitassay):
    words = ["mt19937", "--sequences", 3, "--bits", 100_001]
    alone = bitassay.result(*words, status=0)
    both = [*words, "--tests", "sp800-22,extended", "--span", 1_500_003]
    result = bitassay.result(*both, "--save-bits", "bits.bin", status=1)
    assert result["rows"][: len(alone["rows"])] == alone["rows"]
    assert result["verdict"]["score"] == alone["verdict"]["score"]
    assert result["source"]["sha256"] == hashlib.sha256(Path("bits.bin").read_bytes()).hexdigest()
    assert (
        Path("bits.bin").read_bytes() == bitassay("generate", "mt19937", "--bits", 1_500_003).stdout
    )
    assert all(row["uniformity"] is None for row in result["rows"] if "battery" in row)
    table = bitassay("report", "result.json").out
    assert table.index("LinearComplexity") < table.index("Extended battery")
    bitassay("verify", "result.json")


def test_results_do_not_depend_on_threads_or_the_instruction_set(bitassay, monkeypatch):
    words = ["pcg64", "--tests", "extended", "--span", "3MB"]
    rows = bitassay.result(*words, "--threads", 3)["rows"]
    monkeypatch.setenv("BITASSAY_SIMD", "baseline")
    assert bitassay.result(*words, "--threads", 1)["rows"] == rows


def test_too_little_data_is_skipped_with_the_size_needed(bitassay, data):
    result = bitassay.result("data.bin", "--tests", "extended", "--span", 65_000, status=0)
    assert {"test": "LargeRank", "reason": "needs 65,536 bits"} in result["skipped"]
    bitassay("verify", "result.json")
    Path("short.bin").write_bytes(data[:100])
    assert "needs 64,000 bits" in bitassay.refusal("run", "short.bin", "--tests", "extended")
    assert "too short" in bitassay.refusal("run", "data.bin", *SPAN)
    assert "--shard" in bitassay.refusal("run", "pcg64", *SPAN, "--shard", "0/2")


def test_looks_are_shown_and_a_clear_failure_ends_the_run(bitassay):
    done = bitassay("run", "mt19937", "--tests", "extended", "--span", "all", status=1)
    assert done.err.splitlines()[0].split()[:2] == ["256", "KiB"]
    assert done.err.splitlines()[-1].endswith("BitComplexity fails")
    assert "linear complexity 19,937" in done.out
    words = ["mt19937", "--tests", "BitComplexity", "--span", "1MiB"]
    for more, bits in ([], 2**21), (["--keep-going"], 2**23):
        assert bitassay.result(*words, *more, status=1)["settings"]["span"] == bits
        bitassay("verify", "result.json")


def test_a_span_is_a_size_or_a_number_of_bits(bitassay):
    words = ["pcg64", "--tests", "Swings", "--span"]
    sizes = {"100000": 100_000, "2^17": 2**17, "16KiB": 2**17, "0.5 mib": 2**22, "20kB": 160_000}
    for text, bits in sizes.items():
        assert bitassay.result(*words, text)["settings"]["span"] == bits
    for text in ("1Gb", "GiB", "3 parsecs", "600PiB", "0"):
        assert "--span" in bitassay.refusal("run", *words, text)
    assert "--tests extended" in bitassay.refusal("run", "pcg64", "--seconds", 1)
    assert "--seconds" in bitassay.refusal("run", *words, "all", "--seconds", 0)


def test_a_time_or_an_interrupt_gives_the_result_so_far(bitassay):
    assert bitassay.result("pcg64", "--tests", "Gaps", "--seconds", 0.1, status=0)["rows"]
    bitassay("verify", "result.json")
    words = [bitassay.path, "run", "pcg64", "--tests", "Gaps", "--span", "all", "-o", "cut.json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        while "4 MiB" not in run.stderr.readline():
            pass
        run.send_signal(signal.SIGINT)
        out, _ = run.communicate()
    assert run.returncode == 0 and "no failure up to" in out and "interrupted" in out
    assert json.loads(Path("cut.json").read_text())["settings"]["span"] >= 2**25
    bitassay("verify", "cut.json")


@release_only
def test_a_resumed_run_gives_the_result_of_an_unbroken_one(bitassay):
    words = ["--tests", "extended", "--resume", "counts"]
    whole = bitassay.result("pcg64", "--tests", "extended", "--span", "5MiB", status=0)
    bitassay("run", "pcg64", *words, "--span", "2.75MiB")
    assert "is from a run on" in bitassay.refusal("run", "pcg32", *words)
    assert "larger --span" in bitassay.refusal("run", "pcg64", *words, "--span", "1MiB")
    resumed = bitassay.result("pcg64", *words, "--span", "5MiB", status=0)
    assert resumed["batteries"] == whole["batteries"]
    bitassay("verify", "result.json")
    Path("counts").write_bytes(Path("counts").read_bytes()[:-1])
    assert "damaged" in bitassay.refusal("run", "pcg64", *words)


@release_only
def test_a_pipe_that_starts_differently_is_resumed_only_if_it_is_said_to_continue(bitassay):
    stream = hashlib.shake_128(b"device").digest(2**20)
    words = ["-", "--tests", "Gaps", "--resume", "counts", "--span"]
    whole = bitassay.result("-", "--tests", "Gaps", "--span", "1MiB", stdin=stream)
    bitassay("run", *words, "512KiB", stdin=stream)
    rest = stream[2**19 :]
    assert "add --continues" in bitassay.refusal("run", *words, "1MiB", stdin=rest)
    resumed = bitassay.result(*words, "1MiB", "--continues", stdin=rest)
    assert resumed["batteries"] == whole["batteries"]
    assert "add --resume" in bitassay.refusal("run", "pcg64", "--tests", "Gaps", "--continues")


@release_only
def test_a_long_span_is_hashed_in_full_only_on_request(bitassay):
    words = ["pcg64", "--tests", "Remainders", "--span"]
    start = bitassay.result(*words, "256MiB")["source"]
    longer = bitassay.result(*words, "257MiB")["source"]
    assert "hashed_bits" not in start
    assert (longer["sha256"], longer["hashed_bits"]) == (start["sha256"], 2**31)
    assert "of the first 2,147,483,648 bits" in bitassay("report", "result.json").out
    whole = bitassay.result(*words, "257MiB", "--hash-all")["source"]
    assert "hashed_bits" not in whole and whole["sha256"] != start["sha256"]


def test_the_thorough_mode_counts_every_block(bitassay):
    words = ["pcg64", "--tests", "Gaps", "--span", "8MiB"]
    sampled = bitassay.result(*words)["rows"]
    assert bitassay.result(*words, "--set", "extended.thorough=1")["rows"] != sampled


@release_only
def test_the_documented_line_feeds_dieharder(bitassay):
    line = "bitassay generate pcg64 --format u32 | dieharder -g 200 -a"
    assert line in (Path(__file__).parents[2] / "docs" / "extended.md").read_text()
    subprocess.run(["dieharder", "-l"], capture_output=True, check=True)
    for generator, word in {"pcg64": "PASSED", "correlated:r=0.1": "FAILED"}.items():
        command = line.replace("bitassay", bitassay.path).replace(" pcg64 ", f" {generator} ")
        command = command.removesuffix("-a") + "-d 101 -p 20"
        assert word in subprocess.run(command, shell=True, capture_output=True, text=True).stdout
