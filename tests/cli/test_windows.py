import json
from pathlib import Path

import numpy as np

SMALL = ("--bits", 20_000, "--sequences", 2)


def survey(bitassay, *words, status=0):
    out = bitassay("windows", *words, "-o", "w.json", status=status).out
    return out, json.loads(Path("w.json").read_text())


def test_a_good_source_keeps_all_its_bits(bitassay):
    out, saved = survey(bitassay, "mt19937", *SMALL)
    assert "--window 31:0" in out.splitlines()[0]
    assert "Passes   " + "+" * 32 in out
    assert saved["format"] == "bitassay-comparison/1"
    assert len(saved["results"]) == len(saved["windows"]["trials"]) == 32 + 1 + 1


def test_bits_that_pass_alone_but_not_together(bitassay):
    values = np.random.default_rng(1).integers(0, 2**16, 80_000, "u2") | 0x4000
    values = values & 0xFFFB | values >> 1 & 4  # Bit 2 copies bit 3.
    np.save("a.npy", values)
    out, saved = survey(bitassay, "a.npy", "--width", 16)
    assert "Passes   +.++++++++++++++" in out
    assert saved["windows"]["widest"] == "13:3"


def test_the_winner_must_pass_on_values_held_back(bitassay):
    values = np.random.default_rng(1).integers(0, 256, 40_000, "u1")
    values[20_000:] |= 0x10
    Path("a.bin").write_bytes(values.tobytes())
    _, saved = survey(bitassay, "a.bin")
    confirmations = [t for t in saved["windows"]["trials"] if t["role"] == "confirmation"]
    assert (confirmations[0]["window"], confirmations[0]["passed"]) == ("7:0", False)
    assert saved["windows"]["widest"] != "7:0"
    values[20_000:] = 0
    Path("a.bin").write_bytes(values.tobytes())
    assert survey(bitassay, "a.bin", status=1)[1]["windows"]["widest"] is None


def test_rounding_noise_is_called_that(bitassay):
    np.save(
        "a.npy", (np.cos(np.random.default_rng(1).random(80_000) * 6.28) / 2.1 + 0.5).astype("f4")
    )
    out, saved = survey(bitassay, "a.npy")
    assert "rounding noise" in " ".join(out.split())
    assert [t["passed"] for t in saved["windows"]["trials"] if t["window"] == "fixed:8"] == [False]
    out, _ = survey(bitassay, "pcg64:as=f32", *SMALL)
    assert "rounding" not in out
    assert "--window 22:0" in out


def test_what_has_no_positions_is_refused(bitassay):
    Path("bits.txt").write_text("0110" * 1000)
    assert "bitassay run" in bitassay.refusal("windows", "bits.txt")
    Path("few.bin").write_bytes(bytes(range(256)))
    assert "too short" in bitassay.refusal("windows", "few.bin")
