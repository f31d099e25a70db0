import json
from pathlib import Path

import numpy
import pytest

EVERY_FORMAT = [
    word for end in ("json", "html", "md", "tex", "csv", "xml") for word in ("-o", f"r.{end}")
]


def reports():
    return "".join(path.read_text() for path in Path().glob("r.*"))


@pytest.mark.parametrize("command", ["run", "compare", "diagnose", "windows"])
def test_no_report_holds_the_bits_or_a_commands_arguments(bitassay, data, command):
    source = "exec:TOKEN=s3cr3t cat data.bin # hunter2"
    options = ["--format", "u8", "--bits", 5_000, "--sequences", 1][
        : 2 if command == "diagnose" else 6
    ]
    out = bitassay(command, source, *options, *EVERY_FORMAT, status=(0, 1)).out
    assert "exec:cat ..." in out
    for secret in ("s3cr3t", "hunter2", data[:8].hex(), "first 16,384"):
        assert secret not in reports() + out


@pytest.mark.parametrize(
    "command", ['T="a s3cr3t b" cat data.bin', "T=$(echo s3cr3t) cat data.bin"]
)
def test_a_quoted_secret_is_not_taken_for_the_program(bitassay, data, command):
    bitassay("run", "exec:" + command, *EVERY_FORMAT)
    assert "s3cr3t" not in reports()


def test_they_are_kept_when_asked_for(bitassay, data):
    result = bitassay.result("exec:cat data.bin", "--picture", "--show-command")
    assert result["picture"] == data[:2048].hex()
    assert result["source"]["name"] == "exec:cat data.bin"
    assert "picture" in bitassay.result("pcg64", "--sequences", 1)
    assert "picture" not in bitassay.result("os", "--sequences", 1)


def test_shards_of_different_commands_do_not_merge(bitassay, data):
    for index, command in enumerate(["cat data.bin", "cat ./data.bin"]):
        words = ["--sequences", 2, "--bits", 1_000, "--shard", f"{index}/2", "-o", f"{index}.json"]
        bitassay("run", "exec:" + command, *words)
    assert "their source" in bitassay.refusal("merge", "0.json", "1.json")


def test_the_first_line_says_what_was_not_read_or_run(bitassay, data):
    cut = bitassay("run", "-", "--bits", 1_000, stdin=data).out.splitlines()[0]
    assert "no further than 1,000,000 bits" in cut and "--sequences all" in cut
    assert "no further" not in bitassay("run", "-", stdin=data).out.splitlines()[0]
    thin = bitassay("run", "data.bin", "--tests", "extended", "--span", 70_000).out.splitlines()[0]
    assert "3 of 15 tests could not run" in thin


def test_a_bias_is_not_also_called_a_correlation(bitassay):
    findings = bitassay.result("biased:p=0.6", "--sequences", 1, status=1)["verdict"]["findings"]
    assert "% ones" in findings[0]["symptom"]
    of_runs = [finding["symptom"] for finding in findings if finding["test"] == "Runs"]
    assert of_runs and all("precondition" in symptom for symptom in of_runs)
    out = bitassay("run", "correlated:r=0.01", "--sequences", 4, status=1).out
    assert "precondition" not in out


def test_a_pooled_sum_fails_on_a_line_of_its_own(bitassay):
    words = ["correlated:r=0.002", "--bits", 10_000, "--sequences", 1_000, "--tests", "Runs"]
    lines = [line.split() for line in bitassay("run", *words, status=1).out.splitlines()]
    runs = [words for words in lines if words[:1] == ["Runs"] and not words[2].endswith(":")]
    assert [words[-1] for words in runs] == ["Pass", "Fail"]


def test_a_parameter_of_a_test_that_does_not_run_is_refused(bitassay, data):
    words = ["run", "data.bin", "--set", "Serial.m=5", "--tests", "Runs"]
    assert "add Serial to --tests" in bitassay.refusal(*words)
    bitassay(*words, "--tests", "Serial")


def test_a_float_window_is_named_and_passes_over_integers(bitassay):
    numpy.save("words.npy", numpy.random.default_rng(1).integers(0, 2**32, 5_000, "u4"))
    words = ["wgan", "pcg64", "words.npy", "--window", "paper", "--bits", 10_000]
    bitassay("compare", *words, "-o", "c.json", "-o", "c.tex", status=(0, 1))
    read_as = [
        one["source"]["read_as"] for one in json.loads(Path("c.json").read_text())["results"]
    ]
    assert ["bits 18:11" in text for text in read_as] == [True, False, False]
    assert "bits 18:11" in Path("c.tex").read_text()
    bitassay("verify", "c.json")
    assert "is for floats" in bitassay.refusal("run", "pcg64", "--window", "paper")


def test_sources_that_were_not_compared_are_not_called_alike(bitassay):
    words = ["mt19937", "randu", "--tests", "BitComplexity", "--span", "2^21"]
    out = bitassay("compare", *words, status=1).out
    assert "No two sources differ" not in out and "rank by how much data they pass" in out
    words = ["mt19937", "randu", "--tests", "health", "--sequences", "2"]
    out = bitassay("compare", *words, status=1).out
    assert "No two sources differ" not in out and "not set against each other" in out
