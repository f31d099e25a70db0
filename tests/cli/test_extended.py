import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import release_only

WEAK = "mt19937 mt19937-64 xorshift128plus xoroshiro128plus drand48 lcg64 minstd randu"
SPAN = ["--tests", "extended", "--span", "2^27"]


@release_only
@pytest.mark.parametrize("generator", WEAK.split())
def test_weak_generators_fail_from_the_generator_and_from_a_file(bitassay, generator):
    bitassay.result(generator, *SPAN, status=1)
    bitassay("generate", generator, "--bits", "2^27", "-o", "bits.bin")
    bitassay.result("bits.bin", "--tests", "extended", status=1)


@release_only
def test_a_cipher_passes_on_the_default_span(bitassay):
    result = bitassay.result("chacha20", "--tests", "extended", status=0)
    assert result["settings"]["span"] == 8 * 256 * 2**20
    assert result["skipped"] == result["notes"] == []


@release_only
def test_either_byte_order_is_covered(bitassay):
    bitassay("generate", "lcg64", "--bits", "2^27", "--format", "u32le", "-o", "bits.bin")
    findings = bitassay.result("bits.bin", "--tests", "BirthdaySpacings")["verdict"]["findings"]
    assert "(u32le)" in findings[0]["label"]


def test_the_learned_generator_shows_in_its_values(bitassay):
    result = bitassay.result("wgan", "--tests", "ValueDependence", "--span", "2^22", status=1)
    assert result["verdict"]["findings"][0]["label"] == "within a block"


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
    words = ["pcg64", "--tests", "extended", "--span", "2^21"]
    rows = bitassay.result(*words, "--threads", 3)["rows"]
    monkeypatch.setenv("BITASSAY_SIMD", "baseline")
    assert bitassay.result(*words, "--threads", 1)["rows"] == rows


def test_too_little_data_is_skipped_with_the_size_needed(bitassay, data):
    result = bitassay.result("data.bin", "--tests", "extended", status=0)
    assert {"test": "Gaps", "reason": "needs 8,388,608 bits"} in result["skipped"]
    bitassay("verify", "result.json")
    Path("short.bin").write_bytes(data[:100])
    assert "needs 64,000 bits" in bitassay.refusal("run", "short.bin", "--tests", "extended")
    assert "too short" in bitassay.refusal("run", "data.bin", *SPAN)
    assert "--shard" in bitassay.refusal("run", "pcg64", *SPAN, "--shard", "0/2")


@release_only
def test_the_documented_line_feeds_dieharder(bitassay):
    line = "bitassay generate pcg64 --format u32 | dieharder -g 200 -a"
    assert line in (Path(__file__).parents[2] / "docs" / "extended.md").read_text()
    assert shutil.which("dieharder")
    for generator, word in {"pcg64": "PASSED", "correlated:r=0.1": "FAILED"}.items():
        command = line.replace("bitassay", bitassay.path).replace(" pcg64 ", f" {generator} ")
        command = command.removesuffix("-a") + "-d 101 -p 20"
        assert word in subprocess.run(command, shell=True, capture_output=True, text=True).stdout
