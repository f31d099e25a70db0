import json
import os
import shutil
from pathlib import Path

import pytest

SMALL = ("--bits", 1001, "--sequences", 30)


@pytest.mark.parametrize(
    "words",
    [
        "data.bin",
        "data.bin --bits 9999 --p-values --method corrected --verdict nist --alpha 0.05",
        "data.bin data.bin --format u32be --window 20:3 --tests Runs,Serial --set serial.m=5",
        "pcg64:seed=9,as=f32 --sequences 2 --false-alarm-rate 0.001",
    ],
)
def test_an_untouched_result_verifies(bitassay, data, words):
    result = bitassay.result(*words.split())
    assert bitassay("verify", "result.json").out.startswith("VERIFIED")
    Path("reformatted.json").write_text(json.dumps(result, sort_keys=True, indent=4))
    bitassay("verify", "reformatted.json", "--threads", 1)


@pytest.mark.parametrize(
    ("place", "value", "named"),
    [
        (("rows", 4, "passed"), 0, "rows[4 Runs].passed: the result says 0, but it is"),
        (("rows", 0, "least"), 0.5, "rows[0 Frequency].least"),
        (("verdict", "passed"), False, "verdict.passed"),
        (("source", "sha256"), "0" * 64, "source.sha256"),
        (("settings", "sequences"), 99999, "no longer runs"),
        (("settings", "parameters", "Serial.m"), 3, "Serial.m"),
        (("source", "name"), "another device", "edited"),
        (("provenance", "notes"), {"operator": "nobody"}, "edited"),
    ],
)
def test_an_edited_result_is_named(bitassay, data, place, value, named):
    inner = result = bitassay.result("data.bin", *SMALL, status=0)
    for key in place[:-1]:
        inner = inner[key]
    inner[place[-1]] = value
    Path("result.json").write_text(json.dumps(result))
    assert named in bitassay("verify", "result.json", status=1).out


def test_edited_input_is_named_even_where_it_was_not_tested(bitassay, data):
    bitassay.result("data.bin", *SMALL)
    for edited, named in [
        (b"!" + data[1:], "source.sha256"),
        (data[:-1] + b"!", "source.files[0].sha256"),
        (data[:99], "sha256 of data.bin"),
    ]:
        Path("data.bin").write_bytes(edited)
        assert named in bitassay("verify", "result.json", status=1).out


def test_a_key_put_in_twice_is_an_edit(bitassay, data):
    bitassay.result("data.bin", *SMALL)
    text = Path("result.json").read_text().replace('"verdict": {', '"verdict": {"passed": 7,')
    Path("result.json").write_text(text)
    assert "passed" in bitassay("verify", "result.json", status=1).out


def test_a_moved_file(bitassay, data):
    bitassay.result("data.bin", "--format", "u16", *SMALL)
    os.mkdir("archive")
    shutil.move("data.bin", "archive")
    assert "--source" in bitassay.refusal("verify", "result.json")
    bitassay("verify", "result.json", "--source", "archive/data.bin")
    shutil.move("result.json", "archive")
    bitassay("verify", "archive/result.json")


@pytest.mark.parametrize("source", ["-", "os", "/dev/urandom", "exec:cat data.bin"])
def test_a_live_source_verifies_from_saved_bits_only(bitassay, data, source):
    bitassay.result(source, *SMALL, stdin=data)
    assert "--save-bits" in bitassay.refusal("verify", "result.json")
    bitassay.result(source, *SMALL, "--save-bits", "kept.bin", stdin=data)
    assert len(Path("kept.bin").read_bytes()) == (1001 * 30 + 7) // 8
    bitassay("verify", "result.json")
    shutil.move("kept.bin", "moved.bin")
    bitassay("verify", "result.json", "--source", "moved.bin")
    Path("moved.bin").write_bytes(Path("moved.bin").read_bytes()[::-1])
    bitassay("verify", "result.json", "--source", "moved.bin", status=1)


def test_no_command_is_run_on_a_results_word(bitassay, data):
    command = "exec:touch ran; cat data.bin"
    bitassay.result(command, *SMALL)
    os.remove("ran")
    assert "--source" in bitassay.refusal("verify", "result.json")
    assert not Path("ran").exists()
    bitassay("verify", "result.json", "--source", command)


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", '{"format": "bitassay-result/1"}', pytest.param("[" * 100_000, id="deep")],
)
def test_a_damaged_result_is_refused(bitassay, text):
    Path("r.json").write_text(text)
    assert "r.json" in bitassay.refusal("verify", "r.json")


def test_a_result_of_the_first_format_still_verifies(bitassay):
    bitassay("verify", Path(__file__).parent / "result-1.json")


STORED = Path(__file__).parent / "results-1"


@pytest.mark.parametrize(
    "path",
    [*sorted(STORED.glob("*.json")), STORED.parent / "comparison-1.json"],
    ids=lambda path: path.stem,
)
def test_each_kind_of_stored_result_opens_whole_and_verifies(bitassay, path):
    bitassay("report", path, "-o", "again.json", "-o", "again.html")
    assert json.loads(Path("again.json").read_text()) == json.loads(path.read_text())
    out = bitassay("verify", path).out
    assert ("Not checked: the replay check" in out) == ('"replay": {' in path.read_text())
    assert ("Not checked: ValueDependence" in out) == (path.stem == "both-batteries")


def test_an_edited_row_of_a_stored_result_is_still_named(bitassay):
    result = json.loads((STORED / "all-rows.json").read_text())
    assert [row["total"] for row in result["rows"]] == [1] * 188
    result["rows"][100]["least"] *= 1.0001
    Path("edited.json").write_text(json.dumps(result))
    assert "rows[100 NonOverlappingTemplate]" in bitassay("verify", "edited.json", status=1).out


def test_a_stored_failure_of_the_replay_check_has_its_line(bitassay):
    lines = bitassay("report", STORED / "replay.json").out.splitlines()
    assert any(line.startswith("Replay") and line.endswith("Fail") for line in lines)


def test_stored_shards_merge_without_health(bitassay):
    done = bitassay("merge", STORED / "shard-0.json", STORED / "shard-1.json", "-o", "merged.json")
    assert "before the health checks" in done.err
    merged, stored = (json.loads((at / "merged.json").read_text()) for at in (Path(), STORED))
    # Versions of Boost differ in its last digits.
    stored["verdict"]["p_value"] = pytest.approx(stored["verdict"]["p_value"], rel=1e-12)
    assert all(merged[key] == stored[key] for key in ("rows", "sums", "verdict", "parts"))
    bitassay("verify", "merged.json")


def test_tiny_p_values_that_differ_are_named(bitassay):
    result = bitassay.result(
        "biased:p=0.65", "--bits", 1000, "--sequences", 1, "--tests", "Frequency"
    )
    assert 0 < result["rows"][0]["least"] < 1e-12
    result["rows"][0]["least"] *= 100
    Path("result.json").write_text(json.dumps(result))
    assert "rows[0 Frequency].least" in bitassay("verify", "result.json", status=1).out


def test_selftest(bitassay):
    out = bitassay("selftest").out
    assert ["FFT", "pi", "0.010186", "0.010186", "ok"] in [
        line.split() for line in out.splitlines()
    ]
    assert "p-values equal: baseline" in out
    assert out.splitlines()[-1].startswith("PASS")


@pytest.fixture
def device(bitassay, data):
    """A run of data.bin and an entropy assessment of noise.bin, joined in device.json."""
    Path("noise.bin").write_bytes(data[:2000])
    bitassay("run", "data.bin", *SMALL, "-o", "run.json", status=(0, 1))
    bitassay("entropy", "noise.bin", "--format", "u8", "-o", "entropy.json")
    bitassay("report", "run.json", "entropy.json", "-o", "device.json")


def test_both_parts_of_a_device_report_are_verified(bitassay, data, device):
    out = bitassay("verify", "device.json").out
    assert out.startswith("VERIFIED") and "data.bin and noise.bin" in out
    assert "--source" in bitassay.refusal("verify", "device.json", "--source", "data.bin")
    Path("noise.bin").write_bytes(data[1:2001])
    out = bitassay("verify", "device.json", status=1).out
    assert "entropy: sha256 of noise.bin" in out and "run: " not in out
    Path("data.bin").write_bytes(data[::-1])
    assert "run: source.sha256" in bitassay("verify", "device.json", status=1).out


def test_an_edited_verdict_of_a_device_report_is_named(bitassay, device):
    report = json.loads(Path("device.json").read_text())
    Path("device.json").write_text(json.dumps(report | {"passed": not report["passed"]}))
    assert "- passed: the result says" in bitassay("verify", "device.json", status=1).out


@pytest.mark.parametrize("words", ["compare", "compare pcg64", "run", "diagnose", "entropy"])
def test_a_result_file_given_as_a_source_is_pointed_to_report(bitassay, words):
    refusal = bitassay.refusal(*words.split(), Path(__file__).parent / "result-1.json")
    assert "is a result file" in refusal and "bitassay report" in refusal
