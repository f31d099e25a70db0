import json
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas
import pytest
from conftest import Program, release_only
from junitparser import JUnitXml

# For tests of the other checks, one cheap test on the interleaved streams.
QUICK = ["--tests", "Frequency"]


def good(rows=40, columns=600, dtype=np.uint32):
    return np.random.default_rng(1).integers(
        np.iinfo(dtype).max, size=(rows, columns), dtype=dtype, endpoint=True
    )


def study(bitassay, source, *words, status):
    if isinstance(source, np.ndarray):
        np.save("rows.npy", source)
        source = "rows.npy"
    done = bitassay("streams", source, *words, "-o", "streams.json", status=status)
    found = json.loads(Path("streams.json").read_text())["streams"]
    assert found["passed"] == (status == 0) == done.out.startswith("PASS")
    return {**found, **{check["id"]: check for check in found["checks"]}}


def failing(found):
    return [check["id"] for check in found["checks"] if check["passed"] is False]


def pairs(found):
    return [(one["relation"], *one["seeds"]) for one in found["pairs"]["findings"]]


@release_only
@pytest.mark.parametrize("generator", ["pcg64", "chacha20", "aes-ctr:as=f64,window=fixed:29"])
def test_sound_generators_pass(bitassay, generator):
    found = study(bitassay, generator, "--seeds", "0:99", "--span", "256KiB", status=0)
    assert [check["passed"] for check in found["checks"]] == [True] * 4
    result = json.loads(Path("streams.json").read_text())["results"][0]
    assert result["settings"]["parameters"]["extended.lanes"] == 100


def test_the_battery_reads_a_word_of_each_stream_in_turn(bitassay):
    rows = good(7, 3000) >> 5
    study(bitassay, rows, "--width", 27, *QUICK, status=0)
    interleaved = json.loads(Path("streams.json").read_text())["results"][0]
    np.save("columns.npy", rows.T.copy())
    plain = bitassay.result("columns.npy", "--width", 27, *QUICK)
    assert interleaved["source"]["sha256"] == plain["source"]["sha256"]


@pytest.mark.parametrize(
    ("relation", "change", "words"),
    [
        ("identical", lambda row: row, "identical output, in all 600 words"),
        ("complemented", lambda row: ~row, "complemented"),
        ("added", lambda row: row + np.uint32(0x9E3779B9), "plus 0x9e3779b9 modulo 2^32"),
        ("added", lambda row: row + np.uint32(0x9E3779B9) + (row >> 9 & 1), "plus about 0x9e3779b"),
        ("xored", lambda row: row ^ np.uint32(0x0F0F5A5A), "XOR 0xf0f5a5a"),
        ("negated", lambda row: np.uint32(0x40000000) - row, "their sum is 0x40000000"),
        ("overlapping", lambda row: np.append(row[100:], good(41)[40, :100]), "3,200 bits earlier"),
        (
            "correlated",
            lambda row: row & 0xFFFF | good(41)[40] << 16,
            "of their first 19,200 bits differ",
        ),
    ],
)
def test_two_related_rows_are_named_with_their_relation(bitassay, relation, change, words):
    rows = good()
    rows[31] = change(rows[4])
    found = study(bitassay, rows, *QUICK, status=1)
    assert pairs(found) == [(relation, 4, 31)]
    assert words in found["pairs"]["findings"][0]["evidence"]


def test_a_hundred_streams_that_differ_by_a_constant_fail(bitassay):
    constants = good(100, 1, np.uint64)
    found = study(bitassay, good(2, 2000, np.uint64)[1] + constants, "--seeds", "101:200", status=1)
    assert pairs(found)[:2] == [("added", 101, 102), ("added", 101, 103)]
    assert len(pairs(found)) + found["pairs"]["more_findings"] == 99


@pytest.mark.parametrize(("dtype", "name"), [("<u2", "u16"), ("<u8", "u64"), (">u4", "u32be")])
def test_the_words_of_plain_bytes_are_found(bitassay, dtype, name):
    rows = good(3, 3000, np.dtype(dtype).type)
    rows[2] = rows[0] + rows[1, 0]
    for seed, row in enumerate(rows, 1):
        row.astype(dtype).tofile(f"stream{seed}.bin")
    found = study(bitassay, "stream{seed}.bin", "--seeds", 3, *QUICK, status=1)
    assert pairs(found) == [("added", 1, 3)]
    assert f"{rows[1, 0]:#x} " in found["pairs"]["findings"][0]["evidence"]
    assert f"(read as {name})" in found["pairs"]["findings"][0]["evidence"]


def test_a_poor_first_output_fails_though_the_rest_is_good(bitassay):
    rows = good(200, 400)
    rows[:, 0] = np.arange(200, dtype=np.uint32) * np.uint32(0x9E3779B9)
    found = study(bitassay, rows, *QUICK, status=1)
    assert failing(found) == ["successive", "one-bit"]
    assert "output 1 between successive rows" in found["successive"]["findings"][0]["evidence"]


def test_a_weak_bit_of_the_seed_is_named(bitassay):
    rows = good(256, 300)
    upper = np.arange(256) & 32 != 0
    rows[upper, 2] = rows[~upper, 2] & 1 << 30 | rows[upper, 2] & ~np.uint32(1 << 30)
    found = study(bitassay, rows, *QUICK, status=1)
    assert failing(found) == ["one-bit"]
    evidence = found["one-bit"]["findings"][0]["evidence"]
    assert "output 3 between rows that differ only in bit 5" in evidence
    assert "has bit 30 set in 0 of 128 cases" in evidence


@release_only
def test_a_dependence_among_three_streams_shows_when_they_are_interleaved(bitassay):
    rows = good(3, 100_000)
    rows[2] = rows[0] + rows[1]
    found = study(bitassay, np.vstack([rows[2], rows[1], rows[0]]), status=1)
    assert failing(found) == ["interleaved"]
    assert "stream of row 0 pass" in found["notes"][-1]


def test_a_defect_of_each_stream_is_told_from_one_between_them(bitassay):
    found = study(bitassay, "biased:p=0.52", "--seeds", 4, "--span", "64KiB", *QUICK, status=1)
    assert "seed 1 fails alone too" in found["notes"][-1]


def test_only_the_seeds_given_are_used_unless_more_bits_are_asked_for(bitassay):
    command = f"exec:echo {{seed}} >> log; {Program.path} generate chacha20:seed=$(({{seed}} % 16))"
    options = ["--seeds", "0:5", "--span", "16KiB", *QUICK]
    assert study(bitassay, command, *options, status=0)["source"]["spec"]["paths"] == ["echo ..."]
    assert Path("log").read_text().split() == list("012345")
    found = study(bitassay, command, *options, "--seed-bits", 5, status=1)
    assert failing(found) == ["one-bit"]
    assert "only in bit 4" in found["one-bit"]["findings"][0]["evidence"]


def test_the_seed_may_stand_in_an_option_or_go_to_a_plugin(bitassay, build_plugin):
    small = ["--seeds", 8, "--span", "32KiB", *QUICK]
    assert pairs(study(bitassay, "chacha20:seed=5,name=n{seed}", *small, status=1))[0] == (
        "identical",
        1,
        2,
    )
    plugin = build_plugin("weyl_generator")
    study(bitassay, "weyl", "--plugin", plugin, *small, status=0)
    found = study(bitassay, f"plugin:path={plugin},arg=unmixed", *small, status=1)
    # It keeps a counter's high half, which a small seed hardly changes.
    assert pairs(found)[0] == ("identical", 1, 2)


def test_streams_back_to_back_and_of_unequal_length(bitassay):
    rows = good(6, 2000)
    rows[5] = rows[1]
    rows.tofile("all.bin")
    found = study(bitassay, "all.bin", "--format", "u32", "--seeds", "10:15", *QUICK, status=1)
    assert pairs(found) == [("identical", 11, 15)]
    np.savetxt("all.csv", rows, "%d", ",")
    found = study(bitassay, "all.csv", "--column", "all", "--width", 32, *QUICK, status=1)
    assert pairs(found) == [("identical", 1, 5)]
    for seed in range(3):
        rows[seed, : 2000 - 500 * seed].tofile(f"{seed}.bin")
    found = study(bitassay, "{seed}.bin", "--seeds", "0:2", *QUICK, status=0)
    assert found["bits_each"] == 32_000
    assert "cut to the length of seed 2" in found["notes"][0]


@release_only
def test_a_span_past_what_is_held_reads_on(bitassay):
    options = ["--seeds", 300, "--span", "257MiB", "--tests", "Patterns"]
    found = study(bitassay, "aes-ctr", *options, status=0)
    assert "no failure up to 257 MiB" in found["interleaved"]["remark"]
    assert 300 * found["bits_each"] < 257 << 23


def test_every_format_is_written_again_from_the_json_which_verifies(bitassay):
    names = [f"a.{ending}" for ending in ("json", "html", "md", "tex", "csv", "xml")]
    options = ["lcg64:name=<b>&", "--seeds", "1:20,40", "--span", "64KiB", *QUICK]
    outputs = [word for name in names for word in ("-o", name)]
    first = bitassay("streams", *options, *outputs, "--threads", 1, status=1)
    written = [Path(name).read_bytes() for name in names]
    shutil.copy("a.json", "saved.json")
    assert bitassay("report", "saved.json", *outputs).out == first.out
    assert [Path(name).read_bytes() for name in names] == written
    assert "<b>&" not in Path("a.html").read_text()
    assert " --seeds 1:20,40 " in Path("a.md").read_text()  # The command that repeats it.
    assert set(pandas.read_csv("a.csv").check) == {"pairs", "successive", "one-bit", "interleaved"}
    assert JUnitXml.fromfile("a.xml").failures >= 2

    assert bitassay("verify", "a.json", "--threads", 2).out.startswith("VERIFIED")
    assert "streams.sha256" in bitassay("verify", "a.json", "--source", "pcg32", status=1).out
    Path("a.json").write_text(Path("a.json").read_text().replace('"1:20,40"', '"1:20,41"'))
    assert "edited" in bitassay("verify", "a.json", status=1).out
    assert "edited" in bitassay.refusal("report", "a.json")


def test_verify_finds_a_changed_row_and_runs_no_command_unasked(bitassay):
    rows = good()
    study(bitassay, rows, *QUICK, status=0)
    bitassay("verify", "streams.json")
    rows[39, 599] ^= 1
    np.save("rows.npy", rows)
    bitassay("verify", "streams.json", status=1)
    command = f"exec:{Program.path} generate pcg64:seed={{seed}}"
    study(bitassay, command, "--seeds", 3, "--span", "16KiB", "--show-command", *QUICK, status=0)
    assert "--source" in bitassay.refusal("verify", "streams.json")
    bitassay("verify", "streams.json", "--source", command)


def test_a_stored_result_still_opens_and_verifies(bitassay):
    stored = Path(__file__).with_name("streams-1.json")
    assert "When the streams are interleaved" in bitassay("report", stored).out
    bitassay("verify", stored)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["pcg64", "--seeds", "5:5"], "give 2 to 1,000,000"),
        (["pcg64", "--seeds", "0:18446744073709551615"], "1,000,000 seeds"),
        (["pcg64", "--seeds", "1:5,3"], "3 twice"),
        (["pcg64", "--seeds", "1:1,000"], "write a thousand as 1000"),
        (["pcg64:seed=3"], "seed=3 already"),
        (["mt19937", "--seeds", 2, "--seed-bits", 33], "--seed-bits 33 tried seed 4294967297"),
        (["exec:echo 1"], "no {seed}"),
        (["exec:exit {seed}"], "seed 1: "),
        (["exec:cat /dev/urandom # {seed}", "--span", "all"], "only 64"),
        (["pcg64", "--span", "64TiB", "--seeds", 2000], "lower --span"),
        (["pcg64", "--seeds", 2, "--span", "64B"], "no test runs"),
        (["data.bin"], "--seeds 1:N"),
        (["data.bin", "--seeds", 7], "cannot share evenly"),
        (["rows.npy", "--seeds", 3], "40 rows"),
        (["rows.npy", "--seed-bits", 8], "only its rows"),
        (["rows.npy", "-o", "rows.npy"], "rows.npy"),
    ],
)
def test_bad_requests_name_their_cause(bitassay, data, words, message):
    np.save("rows.npy", good())
    assert message in bitassay.refusal("streams", *words)


def test_an_interrupt_ends_the_command_that_is_being_read(bitassay):
    command = [Program.path, "streams", "exec:echo $$ >&2; exec sleep 6{seed}", "-o", "a.json"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        child = int(process.stderr.readline())
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT
    status = Path(f"/proc/{child}/stat")
    assert not status.exists() or " Z " in status.read_text()
    assert not list(Path().iterdir())
