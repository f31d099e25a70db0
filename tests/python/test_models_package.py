"""Models, sweeps and saved results from Python, with NumPy in place of a framework."""

import hashlib
import logging
import os
import pickle
from pathlib import Path

import bitassay as package
import numpy as np
import pytest

SMALL = {"bits": 10_000, "sequences": 20}
FED = {"input": "uniform", "shape": (50, 8), "window": "fixed:8"}


def sha256(result):
    return result.data["source"]["sha256"]


def save_gains(*gains):
    for step, gain in enumerate(gains, 1):
        np.save(f"ck{step}.npy", gain)
        os.utime(f"ck{step}.npy", (0, 0))


def loader(offset, calls):
    log = logging.getLogger(__name__)
    logging.getLogger(f"another{len(log.manager.loggerDict)}")  # No change to what load gives.

    def load(path):
        log.debug(path)
        calls.append(path)
        gain = np.load(path)
        return lambda x: (gain * x + offset) % 1

    return load


def test_a_function_is_fed_as_an_onnx_model_is_and_has_a_control():
    result = package.run(lambda x: x, seed=7, **FED, **SMALL)
    assert sha256(result) == sha256(package.run("mt19937:seed=7", window="31:24", **SMALL))
    assert result.passed and result.control.passed
    counted = package.run(lambda x: x, **FED | {"input": "counter"}, **SMALL)
    assert not counted.passed and not counted.control.passed
    with pytest.raises(package.Error, match="shape="):
        package.run(lambda x: x, input="normal")


@pytest.mark.parametrize(("fed", "runs"), [("uniform", 3), ("counter", 1), ("pcg32:seed=9", 1)])
def test_a_model_whose_input_no_seed_changes_is_run_once(fed, runs):
    model = package.source(lambda x: x, **FED | {"input": fed}, name="model")
    passes = package.compare(model, "pcg64", seeds=3, **SMALL).passes
    assert [of for _, of in passes.values()] == [runs, 3]


def test_state_is_carried_from_call_to_call():
    def model(x, count):
        return np.full(x.shape, count % 256, np.uint8), count + 1

    result = package.run(model, input="constant", shape=(1, 5), state=3, bits=1000, sequences=1)
    expected = np.repeat(np.arange(3, 28, dtype="u1"), 5).tobytes()
    assert sha256(result) == hashlib.sha256(expected).hexdigest()
    with pytest.raises(package.Error, match="no next value"):
        package.run(lambda x, h: x, **FED)


def test_each_source_has_its_own_options():
    rng = np.random.default_rng(1)
    floats, dice = rng.random(30_000), rng.integers(1, 7, 300_000)
    sources = {
        "floats": package.source(floats, window="fixed:8"),
        "dice": package.source(dice, range=(1, 6)),
        "model": package.source(lambda x: x, seed=2, **FED),
        "pcg": package.source("pcg64", seed=9),
    }
    together = package.compare(sources, **SMALL).results
    assert [one.name for one in together] == list(sources) and together[2].control.passed
    alone = [
        package.run(floats, window="fixed:8", **SMALL),
        package.run(dice, range=(1, 6), **SMALL),
    ]
    alone += [
        package.run(lambda x: x, seed=2, **FED, **SMALL),
        package.run("pcg64:seed=9", **SMALL),
    ]
    assert list(map(sha256, together)) == list(map(sha256, alone))


def test_saved_results_stand_beside_new_ones(bitassay):
    old = package.run("pcg64", **SMALL)
    old.save("old.json")
    mixed = package.compare("biased:p=0.6", {"last week": Path("old.json")}, old)
    assert [one.passed for one in mixed.results] == [False, True, True]
    assert mixed.results[1].name == "last week" and not mixed.passed
    assert sha256(mixed.results[0]) == sha256(package.run("biased:p=0.6", **SMALL))
    bitassay("report", "old.json", "old.json", "-o", "both.md")
    assert package.compare("old.json", old).render(".md") == Path("both.md").read_text()
    with pytest.raises(package.Error, match="no option can change"):
        package.compare(old, old, bits=100)


def test_a_sweep_loads_what_its_history_lacks(bitassay):
    save_gains(0.5, 1, 2, 0.9)
    calls = []

    def sweep(offset=0.25, **more):
        calls.clear()
        return package.sweep(
            "ck*.npy", load=loader(offset, calls), history="runs.db", **FED, **SMALL, **more
        )

    swept = sweep()
    assert (swept.passed, swept.first_bad) == (False, "ck4.npy") and swept.control.passed
    assert [one["passed"] for one in swept.checkpoints] == [False, True, True, False]
    assert len(swept.data["sweep"]["confirmations"]) == 3
    gains = package.run(lambda x: (np.load("ck3.npy") * x + 0.25) % 1, **FED, **SMALL)
    assert sha256(swept.result("ck3.npy")) == sha256(gains)
    assert pickle.loads(pickle.dumps(swept)).checkpoints == swept.checkpoints
    assert sweep().summary == swept.summary and not calls
    assert sweep(offset=0.5).first_bad == "ck4.npy" and len(set(calls)) == 4
    sweep(version="1")
    sweep(offset=0.5, version="1")
    assert not calls


def test_a_checkpoint_that_does_not_load_is_an_error_of_its_own(bitassay):
    save_gains(1, 2)
    Path("ck1.npy").write_text("cut short")
    os.utime("ck1.npy", (0, 0))
    swept = package.sweep(Path().glob("ck*"), loader(0, []), **FED, **SMALL)
    assert not swept.passed and [one["passed"] for one in swept.checkpoints] == [None, True]
    assert "ValueError" in swept.checkpoints[0]["error"]
    with pytest.raises(package.Error, match=r"ZeroDivisionError.*test_models_package"):
        package.sweep("ck*", lambda path: (1 / 0 for _ in range(1)))

    def interrupted(path):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        package.sweep("ck*", interrupted)


def test_a_training_loop_fills_a_history(bitassay):
    for step, gain in [(100, 0.5), (200, 1), (300, 0.9)]:
        package.run(
            lambda x, *, gain=gain: gain * x, history="runs.db", name=f"step {step}", **FED, **SMALL
        )
    swept = package.sweep(history="runs.db")
    assert (swept.best, swept.first_bad) == ("step 200", "step 300")
    assert [one["iteration"] for one in swept.checkpoints] == [100, 200, 300]
