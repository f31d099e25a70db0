import hashlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

RNG = np.random.default_rng(1)


def floats(bitassay, source, count, **options):
    written = bitassay("generate", source, "--format", "f32", "--count", count, **options).stdout
    return np.frombuffer(written, "<f4")


def twister(seed, count):
    return np.random.RandomState(seed).randint(0, 2**32, count, "u4")


def cosine_inputs(vectors, width, seed=5489):
    first, second = twister(seed, 2 * vectors).reshape(-1, 2).T.astype("u8")
    phases = (first[:, None] * np.arange(width, dtype="u8") + second[:, None]) % 2**32
    return np.cos(2 * np.pi * phases / 2**32) / 2 + 0.5


def uniform_inputs(vectors, width):
    return (twister(5489, vectors * width) >> 8).reshape(vectors, width) / 2**24


def save_model(nodes, weights, path="m.onnx", opset=17, **options):
    """Takes x, five wide, and gives y."""
    graph = helper.make_graph(
        [
            helper.make_node(kind, ins.split(), out.split(), **more)
            for kind, ins, out, more in nodes
        ],
        "test",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", 5])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(value, "f4"), name) for name, value in weights.items()],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]), path, **options
    )


def test_cosine_is_the_papers_seed(bitassay):
    expected = cosine_inputs(5000, 36, seed=7)
    assert np.allclose(floats(bitassay, "cosine:seed=7", expected.size), expected.ravel(), 0, 1e-6)


def test_the_built_in_model_is_its_file_and_the_same_everywhere(bitassay):
    path = Path(__file__).parents[2] / "models" / "wgan.onnx"
    onnx.checker.check_model(onnx.load(path), full_check=True)
    values = cosine_inputs(5000, 72)
    weights = [numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer]
    for i in range(0, len(weights), 2):
        values = (np.maximum(values, 0.2 * values) if i else values) @ weights[i].T + weights[i + 1]
    ours = floats(bitassay, "wgan", values.size)
    assert np.allclose(ours, 1 / (1 + np.exp(-values.ravel())), 0, 1e-5)
    for level in ("baseline", "avx2"):
        environment = {**os.environ, "BITASSAY_SIMD": level}
        assert np.array_equal(ours, floats(bitassay, path, values.size, env=environment))

    one, three = (
        bitassay.result("wgan", "--sequences", 9, "--threads", n, status=0) for n in (1, 3)
    )
    assert one["source"] == three["source"]
    assert one["source"]["files"][0]["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert "bits 18:11" in one["source"]["read_as"]
    bitassay("verify", "result.json")


def test_the_second_model_is_its_file_and_is_fed_the_cosine_generators_stream(bitassay):
    path = Path(__file__).parents[2] / "models" / "wgan-fold.onnx"
    values = floats(bitassay, "cosine", 72 * 2000).reshape(-1, 72).astype("f8")
    weights = [numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer]
    for i in range(0, 8, 2):
        values = (np.maximum(values, 0.2 * values) if i else values) @ weights[i].T + weights[i + 1]
    ours = floats(bitassay, "wgan-fold", values.size)
    assert np.allclose(ours, 1 - np.arccos(np.cos(values.ravel())) / np.pi, 0, 2e-4)
    baseline = {**os.environ, "BITASSAY_SIMD": "baseline"}
    assert np.array_equal(ours, floats(bitassay, path, values.size, env=baseline))


def test_the_second_model_passes_the_health_checks_that_the_first_fails(bitassay):
    size = ("--tests", "health", "--set", "health.bits=2^26")
    assert bitassay.result("wgan-fold", *size, status=0)["verdict"]["passed"]
    assert "Position" in bitassay("run", "wgan", *size, status=1).out


@pytest.mark.parametrize("control", ["cosine", "wgan:model=untrained"])
def test_the_controls_fail(bitassay, control):
    assert bitassay.result(control, "--sequences", 4, status=1)["verdict"]["score"] <= 5


def test_layers_skips_and_feedback(bitassay):
    a, b, c, d, e = RNG.normal(size=(5, 7)), RNG.normal(size=(5, 7)), *RNG.random((3, 7))
    save_model(
        [
            ("Flatten", "x", "f", {}),
            ("MatMul", "f a", "m", {}),
            ("Add", "c m", "s", {}),
            ("BatchNormalization", "s c d e e", "n", {"epsilon": 0.5}),
            ("Tanh", "n", "t", {}),
            ("Gemm", "t b", "g", {"transB": 1, "alpha": 0.1}),
            ("Sub", "g x", "r", {}),
            ("Sigmoid", "r", "y", {}),
        ],
        {"a": a, "b": b, "c": c, "d": d, "e": e},
    )

    def network(x):
        hidden = np.tanh((x @ a + c - e) / np.sqrt(e + 0.5) * c + d)
        return 1 / (1 + np.exp(x - 0.1 * hidden @ b.T))

    source = "wgan:model=m.onnx,input=uniform"
    assert np.allclose(
        floats(bitassay, source, 5000), network(uniform_inputs(1000, 5)).ravel(), 0, 1e-5
    )
    first = network(uniform_inputs(64, 5))
    fed_back = np.concatenate([first, network(first)]).ravel()
    assert np.allclose(floats(bitassay, f"{source},feedback=true", 640), fed_back, 0, 1e-5)


def test_a_foreign_models_input_and_window_are_not_guessed(bitassay):
    save_model([("Identity", "x", "y", {})], {})
    assert "--input normal" in bitassay.refusal("run", "m.onnx")
    advised = ["--input", "uniform", "--window", "fixed:24", "--bits", 1000, "--sequences", 2]
    os.utime("m.onnx", (0, 0))
    for command in ("run", "sweep", "compare pcg64:as=f64"):
        bitassay(*command.split(), "m.onnx", *advised)
    assert "--window" in bitassay.refusal("run", "wgan:model=m.onnx,input=uniform")
    bitassay("run", "wgan:model=m.onnx,input=uniform,window=fixed:24", "--sequences", 2)
    normal = floats(bitassay, "wgan:model=m.onnx,input=normal", 10**6)
    assert np.allclose([normal.mean(), normal.var(), (normal**4).mean()], [0, 1, 3], 0.015, 0.005)


@pytest.mark.parametrize(
    ("node", "weights", "cause"),
    [
        (("Conv", "x w", "y", {}), {"w": np.ones((1, 1, 1))}, "operator Conv is not built in"),
        (("MatMul", "x w", "y", {}), {"w": np.ones((4, 4))}, "wrong shape"),
        (("MatMul", "x w", "y", {}), {"w": np.full((5, 2), np.nan)}, "NaN"),
        (("MatMul", "x x", "y", {}), {}, "constant weights"),
        (("Relu", "x", "z", {}), {}, "nothing computes its output"),
        (("Div", "x w", "y", {}), {"w": 0}, "value 1: inf is not a finite number"),
    ],
)
def test_a_faulty_model_is_a_clear_error(bitassay, node, weights, cause, monkeypatch):
    monkeypatch.setenv("BITASSAY_ONNXRUNTIME", "./missing.so")
    save_model([node], weights)
    assert cause in bitassay.refusal("run", "wgan:model=m.onnx,input=uniform,window=paper")


@pytest.mark.parametrize(
    ("opset", "outputs", "attributes"),
    [(6, "y", {}), (13, "y mean variance", {}), (15, "y", {"training_mode": 1})],
)
def test_batch_normalization_in_training_mode_is_refused(bitassay, opset, outputs, attributes):
    nodes = [("BatchNormalization", "x w w w w", outputs, attributes)]
    save_model(nodes, {"w": np.ones(5)}, opset=opset)
    assert "training mode" in bitassay.refusal("run", "m.onnx")


def test_where_ignores_the_branch_that_it_does_not_take(bitassay):
    nodes = [("Sub", "x half", "s", {}), ("Relu", "s", "r", {}), ("Div", "half r", "d", {})]
    nodes += [("Greater", "x half", "g", {}), ("Where", "g d x", "y", {})]
    save_model(nodes, {"half": 0.5})
    x = uniform_inputs(200, 5).ravel()
    expected = np.where(x > 0.5, 0.5 / (x - 0.5), x)
    assert np.allclose(floats(bitassay, "wgan:model=m.onnx,input=uniform", 1000), expected)


def test_a_sweep_minds_the_weights_files(bitassay):
    def export(path):
        external = {"save_as_external_data": True, "location": f"{path}.data", "size_threshold": 0}
        save_model([("MatMul", "x w", "y", {})], {"w": np.eye(5)}, path, **external)
        for name in (path, f"{path}.data"):
            os.utime(name, (0, 0))

    sweep = ["sweep", "ck*", "--input", "uniform", "--window", "fixed:24", "--bits", 1000]
    sweep += ["--sequences", 2]
    export("ck1.onnx")
    export("ck2.onnx")
    os.symlink("ck1.onnx", "ck0.onnx")
    assert "3 of 3 checkpoints" in bitassay(*sweep).out
    with open("ck2.onnx.data", "ab"):
        assert "1 checkpoint still being written" in bitassay(*sweep).out
    saving = ["run", "ck2.onnx", *sweep[2:], "--save-bits", "ck2.onnx.data", "--force"]
    assert "would replace an input" in bitassay.refusal(*saving)
    os.rename("ck2.onnx", "ck3.onnx")
    os.remove("ck2.onnx.data")  # Newer versions of ONNX refuse to write over it.
    export("ck2.onnx")
    assert "both keep their weights in ck2.onnx.data" in bitassay.refusal(*sweep)


def test_a_model_cut_short_is_refused(bitassay):
    content = (Path(__file__).parents[2] / "models" / "wgan.onnx").read_bytes()
    for size in (0, 2, 12, 5000, len(content) - 1):
        Path("m.onnx").write_bytes(content[:size])
        assert "damaged" in bitassay.refusal("run", "m.onnx")


def test_weights_beside_a_model_are_hashed_and_never_taken_from_elsewhere(bitassay):
    os.mkdir("in")
    matrix = RNG.random((5, 3))
    external = {"save_as_external_data": True, "location": "w.data", "size_threshold": 0}
    nodes = [("MatMul", "x w", "m", {}), ("Add", "m b", "y", {})]
    save_model(nodes, {"w": matrix, "b": [1, 2, 3]}, "in/m.onnx", **external)
    source = "wgan:model=in/m.onnx,input=uniform,window=paper"
    assert np.allclose(
        floats(bitassay, source, 30), (uniform_inputs(10, 5) @ matrix + [1, 2, 3]).ravel()
    )
    files = bitassay.result(source, "--bits", 1000, "--sequences", 1)["source"]["files"]
    assert files[1]["sha256"] == hashlib.sha256(Path("in/w.data").read_bytes()).hexdigest()

    os.rename("in/w.data", "w.dat")
    os.symlink("../w.dat", "in/w.data")
    assert "not in its own folder" in bitassay.refusal("run", source)
    Path("in/m.onnx").write_bytes(Path("in/m.onnx").read_bytes().replace(b"w.data", b"../w.d"))
    assert "not in its own folder" in bitassay.refusal("run", source)


def test_pytorch_exports_and_onnx_runtime_agree(bitassay):
    torch, runtime = pytest.importorskip("torch"), pytest.importorskip("onnxruntime")
    nn = torch.nn
    torch.manual_seed(1)
    steps = [nn.Linear(5, 9), nn.BatchNorm1d(9), nn.Dropout()]
    for kind in (
        "ReLU",
        "LeakyReLU",
        "Tanh",
        "ELU",
        "SELU",
        "GELU",
        "SiLU",
        "Softplus",
        "ReLU6",
        "Hardsigmoid",
    ):
        steps += [getattr(nn, kind)(), nn.Linear(9, 9, bias=len(kind) % 2 == 0)]
        nn.init.orthogonal_(steps[-1].weight, 1.5)
    model = nn.Sequential(*steps, nn.Sigmoid())
    inputs = torch.tensor(uniform_inputs(200, 5), dtype=torch.float32)
    model(inputs)
    expected = model.eval()(inputs).detach().numpy().ravel()
    for dynamo in (False, True):
        torch.onnx.export(model, (inputs,), "m.onnx", dynamo=dynamo)
        assert np.allclose(
            floats(bitassay, "wgan:model=m.onnx,input=uniform", 1800), expected, 0, 1e-5
        )

    session = runtime.InferenceSession(str(Path(__file__).parents[2] / "models" / "wgan.onnx"))
    (theirs,) = session.run(None, {"input": cosine_inputs(500, 72).astype("f4")})
    assert np.allclose(floats(bitassay, "wgan", 36_000), theirs.ravel(), 0, 1e-5)


def test_the_paper_example_runs(bitassay):
    example = Path(__file__).parents[2] / "examples" / "reproduce_wgan.py"
    sizes = ["--iterations", "20", "--step", "10", "--sequences", "1", "--curve-sequences", "1"]
    subprocess.run([sys.executable, example, "out", "--program", bitassay.path, *sizes], check=True)
    assert "| LinearComplexity |" in Path("out/tables.md").read_text()
    assert all(Path(f"out/{name}.png").stat().st_size > 1000 for name in ("curves", "bits"))
