#!/usr/bin/env python3
"""Times WGAN training beside PyTorch, and generation beside ONNX Runtime, on one thread."""

import itertools
import os
import shlex
import tempfile
import time
from collections.abc import Callable

import numpy as np
import onnxruntime
import torch
from timing import PROGRAM, run_once
from torch import nn

COMMAND = shlex.quote(str(PROGRAM))
ITERATIONS = 2000
VALUES = 2**27
BUILT_IN_WIDTH = 72


def perceptron(sizes: list[int], wrap: Callable[[nn.Linear], nn.Module]) -> list[nn.Module]:
    layers = [[wrap(nn.Linear(*pair)), nn.LeakyReLU(0.2)] for pair in itertools.pairwise(sizes)]
    return list(itertools.chain(*layers))[:-1]


def cosines(count: int, width: int = 36) -> torch.Tensor:
    first, second = torch.rand(2, count, 1)
    return torch.cos(2 * torch.pi * (first * torch.arange(width) + second)) / 2 + 0.5


def train_in_pytorch() -> float:
    """The same recipe, with the critic's three batches as one, as ours has them."""
    generator = nn.Sequential(*perceptron([36, 64, 64, 64, 36], lambda x: x), nn.Sigmoid())
    critic = nn.Sequential(*perceptron([36, 64, 64, 1], nn.utils.spectral_norm))
    generator_steps = torch.optim.RMSprop(generator.parameters(), 2e-5)
    critic_steps = torch.optim.RMSprop(critic.parameters(), 5e-4)
    start = time.perf_counter()
    for _ in range(ITERATIONS):
        for _ in range(5):
            with torch.no_grad():
                fake, real = generator(cosines(64)), torch.rand(64, 36)
            between = torch.lerp(fake, real, torch.rand(64, 1)).requires_grad_()
            of_fake, of_real, of_between = critic(torch.cat([fake, real, between])).split(64)
            (slope,) = torch.autograd.grad(of_between.sum(), between, create_graph=True)
            critic_steps.zero_grad()
            (
                of_fake.mean() - of_real.mean() + 0.1 * ((slope.norm(dim=1) - 1) ** 2).mean()
            ).backward()
            critic_steps.step()
        generator_steps.zero_grad()
        (-critic(generator(cosines(64))).mean()).backward()
        generator_steps.step()
    return time.perf_counter() - start


def generate_in_onnx_runtime(batch: int, whole_job: bool) -> float:
    """The whole job also makes the inputs and takes the window's bits, as ours does."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(PROGRAM.parents[1] / "models/wgan.onnx"), options)
    inputs = np.asarray(cosines(batch, BUILT_IN_WIDTH))
    start = time.perf_counter()
    for _ in range(VALUES // BUILT_IN_WIDTH // batch):
        if whole_job:
            inputs = np.asarray(cosines(batch, BUILT_IN_WIDTH))
        (outputs,) = session.run(None, {"input": inputs})
        if whole_job:
            (outputs.view(np.uint32) >> 11).astype(np.uint8)
    return time.perf_counter() - start


def report(what: str, theirs: float, ours: float) -> None:
    print(f"{what:<34}{theirs:8.2f} s, ours {ours:6.2f} s: {theirs / ours:5.2f} times as fast")


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        train = f"{COMMAND} train wgan --out {folder} --iterations {ITERATIONS} --sequences 1"
        report("training, PyTorch", train_in_pytorch(), run_once(train).seconds)
    generate = f"{COMMAND} generate wgan: --count {VALUES} -o /dev/null"
    ours = run_once(generate).seconds
    for what, whole_job in {
        "ONNX Runtime, the whole job": True,
        "its network alone": False,
    }.items():
        report(what, min(generate_in_onnx_runtime(n, whole_job) for n in (256, 1024, 4096)), ours)


if __name__ == "__main__":
    main()
