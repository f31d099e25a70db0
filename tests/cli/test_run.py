import hashlib
import os
import pty
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest


def test_a_file_needs_no_flag_and_says_how_it_was_read(bitassay, data):
    lines = bitassay("run", "data.bin").out.splitlines()
    assert lines[0].startswith("PASS: no defect found by these tests")
    assert "8,000 bits (0.254%) went untested" in lines[0]
    assert "  A run of 3 sequences reveals only gross defects." in lines
    assert "Read as  packed bytes, most significant bit first" in lines
    assert "Tested   3 sequences of 1,048,576 bits; 8,000 bits left over" in lines
    first = next(i for i, line in enumerate(lines) if "Pass rate" in line) + 1
    table = lines[first : lines.index("Uniformity needs 55 sequences.")]
    assert len(table) == 17
    assert re.fullmatch(r"NonOverlappingTemplate +0\.9\d\d +- +Pass 148/148", table[8])
    every_row = bitassay("run", "data.bin", "--all-rows").out.splitlines()
    assert every_row.index("Uniformity needs 55 sequences.") == first + 188


@pytest.mark.parametrize("size", [3_000, 70_000, 394_216])
@pytest.mark.parametrize(
    "words",
    [
        "--bits 1003 --sequences 5 --no-health",
        "--bits 1003 --tests Frequency",
        "--bits 1003 --tests Frequency --shard 0/2",
        "--bits 1003 --tests Frequency --shard 1/2",
        "--tests fips140-2",
        "--tests ent --format u8",
    ],
)
def test_the_files_hash_covers_all_of_it_wherever_the_tested_bits_end(bitassay, data, size, words):
    Path("data.bin").write_bytes(data[:size])
    (file,) = bitassay.result("data.bin", *words.split())["source"]["files"]
    assert (file["size"], file["sha256"]) == (size, hashlib.sha256(data[:size]).hexdigest())


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_text_files_hash_is_the_same_when_other_threads_make_it(bitassay, threads):
    bitassay("generate", "pcg64", "--format", "hex", "--bits", 30_000_000, "-o", "bits.hex")
    result = bitassay.result("bits.hex", "--tests", "Frequency", "--threads", threads)
    expected = hashlib.sha256(Path("bits.hex").read_bytes()).hexdigest()
    assert result["source"]["files"][0]["sha256"] == expected


def test_a_count_may_have_a_large_exponent(bitassay):
    first, second = (
        bitassay("generate", f"pcg64:seed={seed}", "--count", 4).stdout for seed in ("1e18", 10**18)
    )
    assert first == second
    assert "2^64 - 1" in bitassay.refusal("generate", "pcg64:seed=2e19", "--count", 4)


def test_the_result_file(bitassay, data):
    result = bitassay.result("data.bin", "--p-values", "--note", "device=A=17")
    assert result["format"] == "bitassay-result/1"
    assert result["source"]["sha256"] == hashlib.sha256(data[: 3 * 2**17]).hexdigest()
    file = {"path": "data.bin", "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    assert result["source"]["files"] == [file]
    assert result["provenance"]["notes"] == {"device": "A=17"}
    assert result["settings"]["parameters"]["Serial.m"] == 16
    assert len(result["rows"]) == 188
    for row in result["rows"]:
        present = [p for p in row["p_values"] if p is not None]
        assert (row["total"], row["passed"]) == (len(present), sum(p >= 0.01 for p in present))

    corrected = bitassay.result("data.bin", "--p-values", "--method", "corrected")
    assert corrected["verdict"]["p_value"] == result["verdict"]["p_value"]
    for row, other in zip(result["rows"], corrected["rows"], strict=True):
        assert row["corrected"]["p_values"] == other["p_values"]
        assert row["p_values"] == other["nist"]["p_values"]


def test_a_short_file_is_one_sequence_shown_as_p_values(bitassay):
    Path("bits.txt").write_text("1011 0101\r\n01\n")
    assert re.search(
        r"Frequency +0\.527089", bitassay("run", "bits.txt", "--tests", "FREQUENCY").out
    )


def test_a_pipe_gives_up_to_a_thousand_sequences(bitassay, data):
    def sequences(*words):
        result = bitassay.result("-", "--tests", "Frequency", *words, stdin=data)
        return result["settings"]["sequences"]

    assert sequences() == 3
    assert sequences("--bits", "1,000") == 1000
    assert sequences("--bits", "1e3", "--sequences", "all") == len(data) // 125
    assert bitassay.result("-", stdin=data[:100])["settings"]["bits"] == 800
    assert "--bits 800" in bitassay.refusal("run", "-", "--bits", 1000, stdin=data[:100])
    assert "--sequences 3" in bitassay.refusal("run", "-", "--sequences", 4, stdin=data)


def test_nists_layout(bitassay):
    Path("ones").write_bytes(b"\xff" * 125 * 12)
    tests = "Frequency,RandomExcursions"
    bitassay("run", "ones", "--bits", 1000, "--tests", tests, "-o", "report.txt", status=1)
    lines = Path("report.txt").read_text().splitlines()
    assert lines[3] == "   generator is <ones>"
    assert lines[7] == " 12   0   0   0   0   0   0   0   0   0  0.000000 *    0/12   *  Frequency"
    assert lines[8] == "  0" + "   0" * 9 + "     ----     ------     RandomExcursions"
    assert "random excursion (variant) test is approximately = 10 for a" in lines


def test_marks_and_the_verdict_can_differ_and_the_report_says_why(bitassay):
    one = ("pcg64", "--sequences", 1, "--alpha", 0.2)
    assert "chance alone gives a perfect source" in bitassay("run", *one).out
    assert (
        "default verdict would be PASS" in bitassay("run", *one, "--verdict", "nist", status=1).out
    )

    biased = ("biased:p=0.505", "--sequences", 2, "--false-alarm-rate", 0.001)
    out = bitassay("run", *biased, status=1).out
    assert "false-alarm rate at most 0.1%" in out
    assert re.search(r"- 50\.\d\d% ones, 1\d standard deviations high", out.splitlines()[2])


def test_the_same_block_twice_fails(bitassay, data):
    Path("twice.bin").write_bytes(data * 2)
    out = bitassay("run", "twice.bin", status=1).out
    assert re.search(r"about 39\d,\d+ bytes at byte 394,\d+ of twice.bin repeat those at byte", out)


@pytest.mark.parametrize("byte", [b"\x00", b"\xff", b"\x55"])
def test_stuck_sources_fail_cleanly(bitassay, byte):
    Path("stuck").write_bytes(byte * 2**18)
    done = bitassay("run", "stuck", "-o", "r.json", "-o", "r.txt", "--p-values", status=1)
    text = done.out + Path("r.json").read_text() + Path("r.txt").read_text()
    assert not re.search(r"\b(nan|inf)\b", text, re.IGNORECASE)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("missing.bin", "no file or generator 'missing.bin'"),
        ("empty", "empty is empty"),
        ("data.bin empty", "empty is empty"),
        (".", "is a folder"),
        ("data.bin --sequences 4", "--sequences 3"),
        ("data.bin --bits 0", "--bits is 0"),
        ("data.bin --bits 1e12", "4,000,000,000"),
        ("data.bin --bits many", "--bits is 'many'"),
        ("data.bin --bits 20", "no test runs"),
        ("data.bin --tests Poker", "no test 'Poker'"),
        ("data.bin --set Serial.m=99", "Serial.m is 99; give 2 to 26"),
        ("data.bin --set Serial.k=3", "no parameter 'Serial.k'"),
        ("data.bin --set Serial.m", "key=value"),
        ("data.bin --bits 1000 --set BlockFrequency.M=2000", "needs sequences of 2,000 bits"),
        ("data.bin --bits 1000 --tests RandomExcursions", "no verdict"),
        ("data.bin --alpha 1", "--alpha"),
        ("data.bin --method best", "nist or corrected"),
        ("data.bin --format morse", "no format 'morse'"),
        ("data.bin --column 2", "'column' does not apply"),
        ("data.bin --colour", "--colour"),
        ("data.bin -o data.pdf", ".json"),
        ("data.bin --save-bits ./data.bin", "would replace an input"),
        ("data.bin pcg64", "cannot be one stream"),
        ("mt19937", "./mt19937"),
        ("mt19937:seed=2^32", "0 to 4294967295"),
        ("pcg64:sed=1", "'sed' does not apply"),
        ("pcg64 --sequences all", "never ends"),
        ("pcg64 --sequences 1e6 --p-values", "--p-values keeps at most"),
        ("pcg64 --sequences 1e9 -o nowhere/r.json", "cannot write 'nowhere/r.json'"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(bitassay, data, words, cause):
    Path("empty").touch()
    Path("mt19937").touch()
    assert cause in bitassay.refusal("run", *words.split(), "-o", "r.json")
    assert sorted(os.listdir()) == ["data.bin", "empty", "mt19937"]
    assert Path("data.bin").read_bytes() == data


def test_a_stray_character_is_found_before_any_testing(bitassay):
    Path("bits.txt").write_text("0110100110010110\n" * 9000 + "01O1\n")
    message = bitassay.refusal("run", "bits.txt", "--bits", 128, "--tests", "Universal")
    assert "line 9001: stray character 'O'" in message


def test_an_unknown_simd_level_is_refused(bitassay):
    assert "avx2" in bitassay.refusal("run", "pcg64", env={**os.environ, "BITASSAY_SIMD": "mmx"})


def test_a_failed_write_keeps_the_old_file_and_the_other_outputs(bitassay, data):
    Path("r.json").write_text("old")
    limit = (30_000, 30_000)
    words = ("run", "data.bin", "-o", "r.json", "-o", "r.txt", "--force")
    done = bitassay(
        *words, status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert "cannot write 'r.json'" in done.err
    assert done.out.startswith("PASS")
    assert Path("r.json").read_text() == "old"
    assert sorted(os.listdir()) == ["data.bin", "r.json", "r.txt"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_file(bitassay, ending):
    words = ["run", "pcg64", "--sequences", "1e6", "-o", "r.json", "--save-bits", "bits.bin"]
    with subprocess.Popen(
        [bitassay.path, *words], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        written = ["find", "-L", f"/proc/{process.pid}/fd", "-maxdepth", "1", "-size", "+99"]
        while process.poll() is None and not subprocess.run(written, capture_output=True).stdout:
            time.sleep(0.01)
        process.send_signal(ending)
    assert process.returncode == -ending
    assert os.listdir() == []


def test_progress_is_drawn_only_on_a_terminal(bitassay):
    assert bitassay("run", "pcg64", "--sequences", 100).err == ""
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [bitassay.path, "run", "pcg64", "--sequences", "1e6"], stderr=terminal
    ) as process:
        drawn = os.read(screen, 1000)
        process.kill()
    os.close(screen)
    os.close(terminal)
    assert re.search(rb"\[#* *\] +\d+%  \d+:\d\d left", drawn)


def test_a_name_stays_text(bitassay, data):
    name = 'a\n"b"\x1b[0m'
    assert bitassay.result(f"file:path=data.bin,name={name}")["source"]["name"] == name
    assert 'a\\x0a"b"\\x1b[0m' in bitassay("run", f"file:path=data.bin,name={name}").out


def test_list_and_version(bitassay):
    listed = bitassay("list").out
    assert all(word in listed for word in ("LinearComplexity.M=500", "pcg64", "bit-per-byte"))
    assert re.fullmatch(r"bitassay \d+\.\d+\.\d+\n", bitassay("--version").out)
