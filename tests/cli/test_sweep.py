import contextlib
import hashlib
import json
import os
import random
import resource
import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from junitparser import JUnitXml

SWEEP = ["sweep", "ck/*", "--bits", 2000, "--tests", "Frequency,Runs"]
STORED = [*SWEEP, "--history", "runs.db"]
MODELS = Path(__file__).with_name("training-1")


def settle(path):
    os.utime(path, (time.time() - 60,) * 2)


def checkpoints(kinds, first=1, size=70_000):
    """A file for each letter: g is good, b has too many ones, and w far too many."""
    Path("ck").mkdir(exist_ok=True)
    for number, kind in enumerate(kinds, first):
        content = bytearray(hashlib.shake_128(b"%d" % number).digest(size))
        step = {"g": size, "b": 6, "w": 1}[kind]
        content[::step] = bytes(byte | 1 for byte in content[::step])
        Path(f"ck/ck{number}.bin").write_bytes(content)
        settle(f"ck/ck{number}.bin")


def query(statement, path="runs.db"):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def stored_results():
    assert query("PRAGMA integrity_check") == [("ok",)]
    return dict(query("SELECT name, result FROM runs WHERE error IS NULL"))


@pytest.mark.parametrize(
    ("kinds", "options", "status", "headline"),
    [
        ("bbggg", "", 0, "PASS"),
        ("bbggg", "--gate any", 0, "PASS"),
        ("ggggggggbbb", "", 1, "from ck/ck9.bin on, against ck/ck8.bin; broken: Frequency"),
        ("gbgg", "", 0, "1 earlier had regressed"),
        ("gbgg", "--gate any", 1, "from ck/ck2.bin"),
        ("gbgb", "", 1, "from ck/ck4.bin"),
        ("bbb", "", 1, "none passes"),
        ("gbgg", "--gate any --baseline ck3", 0, "PASS"),
        ("gbb", "--baseline ck/ck2.bin", 0, "PASS"),
        ("gbw", "--baseline ck2.bin", 1, "from ck/ck3.bin on, against ck2.bin"),
    ],
)
def test_the_alarm(bitassay, kinds, options, status, headline):
    checkpoints(kinds)
    first = bitassay(*STORED, *options.split(), "-o", "a.xml", status=status)
    assert headline in first.out.splitlines()[0]
    assert (JUnitXml.fromfile("a.xml").failures > 0) == (status == 1)
    again = bitassay(*STORED, *options.split(), status=status)
    assert again.out == first.out and "0 tested now" in again.err


@pytest.mark.parametrize(
    ("layout", "status", "headline"),
    [
        ("m_1=g m_2=w m_best=g", 1, "from ck/m_2 on, against ck/m_1"),
        ("m_1=g m_2=g m_best=w", 0, "in the newest, ck/m_2;"),
        ("step1=g step2=w final=g", 0, "in the newest, ck/final;"),
        ("step1=g last=w", 1, "the newest is ck/last"),
        ("step1=g other=w", 1, "ck/other fails, and its name does not say"),
        ("a/1=w a/2=g b/1=w b/2=g", 0, "in the newest, ck/a/2, ck/b/2;"),
        ("a/1=w a/2=w b/1=w b/2=g", 1, "ck/a/2 fails, and nothing comes after it"),
        ("a/1=g a/2=w b/1=g b/2=w", 1, "also bad: ck/b/2"),
        ("c-900/m=w c-1000/m=g", 0, "in the newest, ck/c-1000/m;"),
        ("1_D=g 2_D=w 2_G=g", 1, "from ck/2_D on"),
    ],
)
def test_each_training_run_is_judged_by_its_newest(bitassay, layout, status, headline):
    kinds = dict(item.split("=") for item in layout.split())
    checkpoints("".join(kinds.values()), size=4000)
    for number, name in enumerate(kinds, 1):
        os.renames(f"ck/ck{number}.bin", f"ck/{name}")
    paths = [f"ck/{name}" for name in kinds]
    done = bitassay("sweep", *paths, *SWEEP[2:], "-o", "a.xml", status=status)
    assert headline in done.out.splitlines()[0]
    (suite,) = JUnitXml.fromfile("a.xml")
    assert (suite.failures > 1) == (status == 1)


def test_a_saved_sweep_knows_which_run_recovered(bitassay):
    checkpoints("gwgwg", size=4000)
    for number, folder in enumerate("aabbb", 1):
        os.renames(f"ck/ck{number}.bin", f"{folder}/{number}.bin")
    bitassay("sweep", "*/*.bin", *SWEEP[2:], "-o", "a.json", status=1)
    bitassay("report", "a.json", "-o", "a.xml")
    assert JUnitXml.fromfile("a.xml").failures == 2  # The verdict, and a/2.bin.


def test_a_baseline_that_could_be_several_is_refused(bitassay):
    checkpoints("gg")
    shutil.copytree("ck", "other")
    assert "whole path" in bitassay.refusal(*SWEEP, "other/*", "--baseline", "ck1")
    bitassay(*SWEEP, "other/*", "--baseline", "other/ck1.bin")


def test_a_deleted_checkpoint_is_found_under_a_tilde(bitassay):
    checkpoints("gw")
    words, home = ["sweep", "~/ck/*", *STORED[2:]], {**os.environ, "HOME": os.getcwd()}
    bitassay(*words, status=1, env=home)
    os.remove("ck/ck1.bin")
    assert "deleted since" in bitassay(*words, status=1, env=home).out


def test_a_sweep_that_could_test_nothing_says_only_that(bitassay):
    Path("1.onnx").write_text("no model")
    settle("1.onnx")
    done = bitassay("sweep", "1.onnx", status=2)
    assert done.out.splitlines()[0] == "ERROR: 1 checkpoint could not be tested"


def test_only_what_is_new_is_tested_and_the_verdict_is_runs(bitassay, build_plugin):
    checkpoints("ggb")
    bitassay(*STORED, status=1)
    checkpoints("gg", first=3)
    shutil.copy2("ck/ck1.bin", "ck/ck0.bin")
    assert "2 tested now, 3 from" in bitassay(*STORED).err
    for more in (["--alpha", 0.02], ["--plugin", build_plugin("lag_test")]):
        assert "4 tested now" in bitassay(*STORED, *more).err
    ((stored,),) = query("SELECT result FROM runs WHERE id = 3")
    checkpoints("b", first=3)
    alone = bitassay.result("ck/ck3.bin", *SWEEP[2:])
    assert all(json.loads(stored)[key] == alone[key] for key in ("rows", "verdict"))


def test_deleted_checkpoints_still_count_and_a_best_copy_hides_nothing(bitassay):
    checkpoints("gbb")
    Path("ck/ck1.bin").rename("ck/best.bin")
    checkpoints("g", first=0)
    bitassay(*STORED, status=1)
    Path("ck/ck0.bin").unlink()
    assert "from ck/ck2.bin on, against ck/ck0.bin" in bitassay(*STORED, status=1).out
    only = bitassay("sweep", "ck/ck3.bin", *STORED[2:], "--baseline", "ck0", status=1).out
    assert "against ck0" in only


def test_an_old_training_or_an_old_best_hides_no_regression(bitassay):
    checkpoints("ggg")
    bitassay(*STORED)
    Path("ck/ck3.bin").rename("best.bin")
    checkpoints("b", first=2)
    assert "from ck/ck2.bin" in bitassay(*STORED, status=1).out
    assert (
        "apart from best.bin"
        in bitassay("sweep", "best.bin", "ck/ck2.bin", *SWEEP[2:], status=1).out
    )


def test_a_reused_result_is_that_of_the_file_as_it_is_now(bitassay):
    for kind, status in [("b", 1), ("g", 0), ("b", 1)]:
        checkpoints(kind)
        bitassay(*STORED, status=status)
    assert bitassay("history", "runs.db", "show", "ck1.bin").out.startswith("FAIL")
    Path("ck/ck1.bin").rename("ck/ck2.bin")
    assert "0 tested now" in bitassay(*STORED, "-o", "a.json", status=1).err
    assert "Not checked: the sweep's own verdict" in bitassay("verify", "a.json").out
    checkpoints("g", first=2)
    assert "ck/ck2.bin: source.sha256" in bitassay("verify", "a.json", status=1).out
    Path("ck/ck3.bin").symlink_to("gone")
    assert "broken link" in bitassay(*STORED, status=2).err


def test_damaged_and_unfinished_checkpoints_do_not_stop_the_rest(bitassay):
    checkpoints("gggg")
    Path("ck/ck0.onnx").write_bytes((MODELS / "0000005.onnx").read_bytes()[:300])
    settle("ck/ck0.onnx")
    with open("ck/ck4.bin", "ab") as growing:
        Path("ck/ck2.bin").touch()
        growing.write(b"more")
        done = bitassay(*STORED, status=2)
    assert "ck0.onnx" in done.err and "still being written" in done.out
    assert sorted(stored_results()) == ["ck/ck1.bin", "ck/ck2.bin", "ck/ck3.bin"]
    assert query("SELECT name FROM runs WHERE error IS NOT NULL") == [("ck/ck0.onnx",)]
    assert "no file matches" in bitassay.refusal("sweep", "ck/*.npy")


def test_screening_stops_early_and_says_so(bitassay):
    checkpoints("gw")
    bitassay(*STORED, "--screen", "-o", "a.json", status=1)
    good, bad = json.loads(Path("a.json").read_text())["results"]
    assert (good["settings"]["sequences"], bad["settings"]["sequences"]) == (280, 16)
    assert "Screened" in bad["source"]["notes"][0]
    assert "1 tested now" in bitassay(*STORED, status=1).err


def test_the_best_model_is_confirmed_on_fresh_seeds_and_its_loss_is_read(bitassay):
    shutil.copytree(MODELS, "ck")
    Path("ck/loss.csv").write_text("\ufeffMy run\r\n\r\nStep;Loss D\r\n1;0,5\r\n2;\r\n3;-1\r\n")
    words = ["sweep", "ck/*.onnx", *STORED[2:], "--sequences", 9, "--window", "3:0", "-o", "a.json"]
    assert ", confirmed on fresh seeds" in bitassay(*words).out
    sweep = json.loads(Path("a.json").read_text())["sweep"]
    seeds = [result["source"]["spec"]["options"]["seed"] for result in sweep["confirmations"]]
    assert seeds == ["5490", "5491", "5492"]
    assert sweep["losses"] == [{"name": "loss d", "x": [1, 3], "y": [0.5, -1]}]


def test_kills_at_random_moments_lose_no_finished_result(bitassay):
    checkpoints("g" * 150, size=2000)
    chance, before = random.Random(1), {}
    bitassay("sweep", "ck/ck1.bin", *STORED[2:])
    for _ in range(12):
        with subprocess.Popen(
            [bitassay.path, *map(str, STORED)], stdout=subprocess.DEVNULL
        ) as process:
            time.sleep(chance.uniform(0, 0.06))
            process.kill()
        bitassay("history", "runs.db")
        assert before.items() <= (before := stored_results()).items()
    bitassay(*STORED)
    assert before.items() <= stored_results().items() and len(stored_results()) == 150


def test_a_full_disk_leaves_the_history_whole(bitassay):
    checkpoints("g" * 40, size=2000)
    limit = (60_000, 60_000)
    message = bitassay.refusal(
        *STORED, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert "space on its disk" in message
    kept = stored_results()
    assert 0 < len(kept) < 40
    assert f"{len(kept)} from the history" in bitassay(*STORED).err


def test_two_sweeps_share_one_history(bitassay):
    checkpoints("g" * 60, size=2000)
    commands = [STORED, STORED, [*STORED, "--alpha", 0.02]]
    running = [subprocess.Popen([bitassay.path, *map(str, words)]) for words in commands]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert len(stored_results()) == 60 and query("SELECT count(*) FROM runs") == [(120,)]


@pytest.mark.parametrize("kind", ["newer", "foreign", "text"])
def test_a_newer_or_foreign_history_is_refused_untouched(bitassay, kind):
    checkpoints("g")
    if kind == "newer":
        bitassay(*STORED)
        query("PRAGMA user_version = 2")
    elif kind == "foreign":
        query("CREATE TABLE runs (x)")
    else:
        Path("runs.db").write_text("notes")
    before = Path("runs.db").read_bytes()
    for words in (STORED, ["history", "runs.db"]):
        assert "left as it is" in bitassay.refusal(*words)
    assert Path("runs.db").read_bytes() == before


def test_a_history_stored_with_an_earlier_version_is_listed_shown_exported_and_compared(bitassay):
    shutil.copy(Path(__file__).with_name("history-1.db"), "runs.db")
    lines = bitassay("history", "runs.db").out.splitlines()
    assert "PASS" in lines[1] and "FAIL" in lines[2]
    assert bitassay("history", "runs.db", "show", "ck2.bin").out.startswith("FAIL")
    assert "ck/ck2.bin is further" in bitassay("history", "runs.db", "compare", 1, 2).out
    bitassay("history", "runs.db", "export", "-o", "all.json")
    exported = json.loads(Path("all.json").read_text())["results"]
    assert exported == [json.loads(text) for text in stored_results().values()]
    assert "no run" in bitassay.refusal("history", "runs.db", "show", "x' OR '1'='1")


def test_a_sweeps_shards_merge_into_a_history(bitassay):
    checkpoints("gggbb")
    whole = bitassay(*SWEEP, status=1).out
    for k in range(3):
        bitassay(*SWEEP, "--shard", f"{k}/3", "--history", f"{k}.db", "-o", f"{k}.json")
    assert (
        bitassay("merge", "2.json", "0.json", "1.json", "--history", "runs.db", status=1).out
        == whole
    )
    assert "0 tested now" in bitassay(*STORED, status=1).err
    assert "never share" in bitassay.refusal(*SWEEP, "--shard", "1/3", "--history", "0.db")
    checkpoints("g", first=6)
    bitassay(*SWEEP, "--shard", "2/3", "-o", "2.json")
    assert "different checkpoints" in bitassay.refusal("merge", "0.json", "1.json", "2.json")


@pytest.mark.parametrize("source", ["data.bin", "rns:domain=10000"])
def test_a_runs_shards_merge_exactly_and_verify(bitassay, data, source):
    words = ["run", source, "--bits", 10_001, "--sequences", 100]
    whole = bitassay.result(*words[1:])
    for k in range(3):
        bitassay(*words, "--shard", f"{k}/3", "-o", f"{k}.json", status=(0, 1))
    bitassay("verify", "1.json")
    bitassay("merge", "0.json", "1.json", "2.json", "-o", "all.json", "--history", "runs.db")
    merged = json.loads(Path("all.json").read_text())
    assert all(merged[key] == whole[key] for key in ("rows", "verdict", "sums", "replay"))
    assert merged["source"]["sha256"] is None and len(stored_results()) == 1
    bitassay("verify", "all.json")
    Path("data.bin").write_bytes(data[:60_000] + b"\0" + data[60_001:])
    other = "data.bin" if source == "data.bin" else source + ",seed=1"
    assert "NOT VERIFIED" in bitassay("verify", "all.json", "--source", other, status=1).out

    assert "missing (1)" in bitassay.refusal("merge", "0.json", "2.json")
    assert "twice" in bitassay.refusal("merge", "0.json", "1.json", "1.json", "2.json")
    assert "not a shard" in bitassay.refusal("merge", "all.json")
    for changed in (["run", other, *words[2:]], [*words, "--alpha", 0.02]):
        bitassay(*changed, "--shard", "1/3", "-o", "1.json", status=(0, 1))
        assert "different runs" in bitassay.refusal("merge", "0.json", "1.json", "2.json")
