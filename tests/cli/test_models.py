"""What a model is fed, its control, and models that go to ONNX Runtime."""

import hashlib
import json
import os
import re
import sqlite3
from pathlib import Path

import numpy as np
import onnx
import pytest
from conftest import release_only
from onnx import TensorProto, helper, numpy_helper

FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64
SMALL = ["--bits", 10_000, "--sequences", 20]
WEIGHTS = np.random.default_rng(1).normal(size=(8, 8)).astype("f4")


def save_model(nodes, weights=None, path="m.onnx", inputs=None, outputs=None):
    """By default it takes x, eight wide, and gives y."""

    def ports(given):
        return [helper.make_tensor_value_info(name, *kind) for name, kind in given.items()]

    graph = helper.make_graph(
        [
            helper.make_node(kind, ins.split(), out.split(), **(more[0] if more else {}))
            for kind, ins, out, *more in nodes
        ],
        "test",
        ports({"x": (FLOAT, ["n", 8])} if inputs is None else inputs),
        ports(outputs or {"y": (FLOAT, None)}),
        [numpy_helper.from_array(np.asarray(one), name) for name, one in (weights or {}).items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, path)
    os.utime(path, (0, 0))


def values(bitassay, source, count, kind="f32"):
    written = bitassay("generate", source, "--format", kind, "--count", count).stdout
    return np.frombuffer(written, f"<{kind[0]}{int(kind[1:]) // 8}")


def uniform(count, seed=5489):
    return ((np.random.RandomState(seed).randint(0, 2**32, count, "u4") >> 8) / 2**24).astype("f4")


@pytest.fixture
def identity(bitassay):
    save_model([("Identity", "x", "y")])
    return "onnx:model=m.onnx"


def test_the_input_can_be_a_counter_a_constant_or_any_source(bitassay, identity, data):
    digits = np.arange(300)[:, None] >> 4 * np.arange(8) & 15
    assert np.array_equal(values(bitassay, f"{identity},input=counter", 2400), digits.ravel() / 16)
    assert set(values(bitassay, f"{identity},input=constant", 999)) == {0.5}
    assert set(values(bitassay, f"{identity},input=constant:-3", 999)) == {-3}
    for spelling in ("input=mt19937:seed=7", "input=mt19937,seed=7", "input=uniform,seed=7"):
        assert np.array_equal(values(bitassay, f"{identity},{spelling}", 999), uniform(999, 7))
    words = np.frombuffer(data[:4000], ">u4")
    for spelling in ("input=data.bin", "input=exec:cat data.bin", "input=uniform,base=data.bin"):
        assert np.array_equal(
            values(bitassay, f"{identity},{spelling}", 1000), (words >> 8) / 2**24
        )
    np.save("a.npy", WEIGHTS)
    assert np.array_equal(values(bitassay, f"{identity},input=a.npy", 64), WEIGHTS.ravel())
    assert "has ended" in bitassay.refusal(
        "generate", f"{identity},input=a.npy", "--format", "f32", "--count", 65
    )
    assert "or a SOURCE" in bitassay.refusal("run", "m.onnx", "--input", "norml")


def test_an_identity_network_passes_only_on_its_inputs_merit(bitassay, identity):
    run = ["m.onnx", "--window", "fixed:24", *SMALL]
    result = bitassay.result(*run, "--input", "uniform", status=0)
    assert "wgan" not in json.dumps(result)
    assert result["control"]["verdict"]["passed"]
    bitassay("verify", "result.json")
    bitassay("report", "result.json", "-o", "a.md")
    assert "may be due to the input" in Path("a.md").read_text()
    for poor in ("counter", "constant", "randu", "(biased:p=0.6,seed=2)"):
        result = bitassay.result(f"{identity},input={poor}", *run[1:], status=1)
        assert not result["control"]["verdict"]["passed"]
        bitassay("verify", "result.json")


def test_a_command_that_feeds_a_model_is_not_recorded_or_run_again(bitassay, identity, data):
    feed = ["--input", "exec:touch ran; cat data.bin # secret", "--window", "fixed:24"]
    result = bitassay.result("m.onnx", *feed, *SMALL, status=0)
    assert "secret" not in json.dumps(result) and "picture" not in result["settings"]
    assert "no control" in result["source"]["notes"][0]
    os.remove("ran")
    bitassay.refusal("verify", "result.json")
    assert not Path("ran").exists()


def test_a_counter_has_no_seed_and_no_kinship_with_the_twister(bitassay):
    sources = ["wgan:input=counter", "mt19937", "--tests", "Runs", *SMALL]
    assert "related on purpose" not in bitassay("compare", *sources, status=(0, 1)).out
    by_seed = bitassay("compare", *sources, "--seeds", 3, status=(0, 1)).out
    assert by_seed.count("of 3 seeds") == 1


def test_rns_takes_a_base(bitassay):
    draws = values(bitassay, "rns:stage=base,base=mt19937,seed=3", 400, "u16")
    words = np.random.RandomState(3).randint(0, 2**32, 200, "u4").astype(">u4").view(">u8")
    assert np.array_equal(draws, words.astype("<u8").view("<u2"))
    assert np.array_equal(
        values(bitassay, "rns:base=pcg64", 999, "u16"), values(bitassay, "rns", 999, "u16")
    )
    result = bitassay.result("rns:base=biased:p=0.9", *SMALL, status=1)
    assert not result["control"]["verdict"]["passed"]


def test_changes_of_shape_need_no_runtime(bitassay):
    nodes = [
        ("Shape", "x", "s"),
        ("Gather", "s zero", "n"),
        ("Concat", "n rest", "to", {"axis": 0}),
    ]
    nodes += [("Reshape", "x to", "r"), ("Tanh", "r", "t"), ("Cast", "t", "c", {"to": FLOAT})]
    nodes += [("Flatten", "c", "f"), ("MatMul", "f w", "y")]
    save_model(nodes, {"zero": [0], "rest": [2, -1], "w": WEIGHTS})
    expected = np.tanh(uniform(800).reshape(-1, 8)) @ WEIGHTS
    assert np.allclose(
        values(bitassay, "onnx:model=m.onnx,input=uniform", 800), expected.ravel(), 0, 1e-5
    )
    result = bitassay.result("m.onnx", "--input", "uniform", "--window", "paper", *SMALL)
    assert "ONNX Runtime" not in result["source"]["read_as"]


def test_without_the_runtime_the_message_says_how_to_get_it(bitassay, monkeypatch):
    monkeypatch.setenv("BITASSAY_ONNXRUNTIME", "./missing.so")
    save_model([("Sin", "x", "a"), ("Relu", "a", "b"), ("Softmax", "b", "c"), ("Cos", "c", "y")])
    message = bitassay.refusal("run", "m.onnx")
    assert "operators Cos, Sin, Softmax are not" in message and "bitassay[onnx]" in message


@pytest.fixture
def runtime(bitassay):
    save_model([("Sin", "x", "y")], path="probe.onnx")
    if "is not installed" in bitassay.refusal("run", "probe.onnx"):
        pytest.skip("needs ONNX Runtime")


@release_only
@pytest.mark.usefixtures("runtime")
class TestOnnxRuntime:
    SOURCE = "onnx:model=m.onnx,input=uniform"

    def test_its_version_is_recorded_and_it_leaves_nothing_at_home(self, bitassay):
        save_model([("MatMul", "x w", "m"), ("Sin", "m", "y")], {"w": WEIGHTS})
        expected = np.sin(uniform(80_000).reshape(-1, 8) @ WEIGHTS).ravel()
        assert np.allclose(values(bitassay, self.SOURCE, 80_000), expected, 0, 1e-5)
        os.mkdir("home")
        home = {**os.environ, "HOME": os.path.abspath("home")}
        one, three = (
            bitassay.result(
                self.SOURCE, "--window", "12:5", "--sequences", 3, "--threads", n, env=home
            )
            for n in (1, 3)
        )
        assert one["source"] == three["source"] and not os.listdir("home")
        assert re.search(r"ONNX Runtime \d+\.\d+", one["source"]["read_as"])
        bitassay("verify", "result.json")

    def test_state_is_carried(self, bitassay):
        port = (FLOAT, ["n", 8])
        save_model(
            [("Add", "x h", "next"), ("Sin", "next", "y")],
            inputs={"x": port, "h": port},
            outputs={"y": port, "next": port},
        )
        sums = np.cumsum(uniform(800).reshape(-1, 8), 0, "f4")
        assert np.allclose(values(bitassay, self.SOURCE, 800), np.sin(sums).ravel(), 0, 1e-5)
        save_model([("Add", "x h", "y")], inputs={"x": port, "h": port})
        assert "nothing gives 'h' its next value" in bitassay.refusal("run", self.SOURCE)

    def test_feedback_and_the_choice_of_output(self, bitassay):
        port = (FLOAT, [1, 8])
        nodes = [("Neg", "x", "y"), ("Cos", "x", "next")]
        save_model(nodes, inputs={"x": port}, outputs={"y": port, "next": port})
        x = uniform(8)
        chain = -np.concatenate([x, np.cos(x), np.cos(np.cos(x))])
        assert np.allclose(values(bitassay, f"{self.SOURCE},feedback=true", 24), chain)
        assert np.allclose(values(bitassay, f"{self.SOURCE},tensor=next", 8), np.cos(x))

    @pytest.mark.parametrize("kind", [TensorProto.UINT8, TensorProto.INT32, INT64])
    def test_integer_outputs(self, bitassay, kind):
        nodes = [("Mul", "x k", "m"), ("Floor", "m", "f"), ("Cast", "f", "y", {"to": kind})]
        save_model(nodes, {"k": np.float32(256)}, outputs={"y": (kind, None)})
        if kind != TensorProto.UINT8:
            assert "--width 8" in bitassay.refusal("run", self.SOURCE)
        result = bitassay.result(self.SOURCE, "--width", 8, *SMALL, status=0)
        expected = (uniform(25_000) * 256).astype("u1")
        assert result["source"]["sha256"] == hashlib.sha256(expected.tobytes()).hexdigest()

    def test_an_integer_counter(self, bitassay):
        port = (INT64, ["n"])
        save_model([("Mul", "x x", "y")], inputs={"x": port}, outputs={"y": port})
        squares = values(bitassay, "onnx:model=m.onnx,input=counter,width=32", 9000, "u32")
        assert np.array_equal(squares, np.arange(9000) ** 2)

    def test_a_sweep_catches_a_regression_and_keeps_the_version(self, bitassay):
        for step, gain in enumerate([1, 2, 1e-5], 1):
            nodes = [("MatMul", "x w", "m"), ("Add", "m b", "a"), ("Sin", "a", "y")]
            weights = {"w": WEIGHTS * np.float32(gain), "b": np.float32(1)}
            save_model(nodes, weights, f"ck{step}.onnx")
        sweep = [
            "sweep",
            "ck*.onnx",
            "--input",
            "normal",
            "--window",
            "12:5",
            *SMALL,
            "--history",
            "runs.db",
        ]
        first = bitassay(*sweep, status=1)
        assert "from ck3.onnx on" in first.out and "Control: " in first.out
        assert "0 tested now" in bitassay(*sweep, status=1).err
        with sqlite3.connect("runs.db") as history:
            history.execute(
                "UPDATE runs SET settings = replace(settings, 'onnxruntime=', 'onnxruntime=0.')"
            )
        assert "3 tested now" in bitassay(*sweep, status=1).err
