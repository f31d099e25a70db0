"""The NIST SP 800-22 randomness tests, and more, on files, arrays and generators.

>>> import bitassay, numpy
>>> bitassay.run(numpy.random.default_rng(1), sequences=100).passed
True
"""

import os
from collections.abc import Mapping
from functools import partial
from importlib.util import find_spec
from typing import TypeAlias

import numpy as np

from . import _core
from ._core import Error
from ._entropy import ENTROPY, Entropy, prepare_samples
from ._options import (
    COMPARE,
    DIAGNOSE,
    RUN,
    SOURCE,
    WINDOWS,
    Options,
    Value,
    arguments_from,
    lists_options,
    reading_from,
)
from ._results import Comparison, Diagnosis, Report, Result, Sweep, Windows, wrap
from ._seeds import prepare_for_seeds, seeds_text
from ._sources import Prepared, Source, WithOptions, prepare_with_options, unwrap
from ._streams import Streams, streams
from ._sweep import sweep

__all__ = [
    "Comparison", "Diagnosis", "Entropy", "Error", "Report", "Result", "Source", "Streams", "Sweep",
    "Windows", "compare", "diagnose", "entropy", "load", "run", "source", "streams", "sweep",
    "windows",
]  # fmt: skip
__version__ = _core.version()

if (_runtime := find_spec("onnxruntime")) and _runtime.origin:
    _core.look_for_runtime_in(os.fsencode(os.path.dirname(_runtime.origin)))

_Given: TypeAlias = Source | Report


def _named(sources: tuple[_Given | Mapping[str, _Given], ...]) -> list[tuple[_Given, str | None]]:
    # One list alone is a list of sources, unless it is of numbers.
    if (
        len(sources) == 1
        and isinstance(sources[0], list | tuple)
        and not any(isinstance(item, int | float | np.number) for item in sources[0][:1])
    ):
        sources = tuple(sources[0])
    if not sources:
        raise TypeError("give at least one source")
    named: list[tuple[_Given, str | None]] = []
    for source in sources:
        if isinstance(source, Mapping):
            named += [(one, str(name)) for name, one in source.items()]
        else:
            named.append((source, None))
    return named


def _with_name(source: _Given, name: str | None) -> Source:
    if isinstance(source, Report):
        raise TypeError("a result is not a source; only compare() takes results")
    return source if name is None else WithOptions(source, {"name": name})


def _each(
    sources: tuple[Source | Mapping[str, Source], ...], given: Mapping[str, Value], options: Options
) -> list[Prepared]:
    shared = reading_from(given, options)
    return [prepare_with_options(_with_name(*one), shared) for one in _named(sources)]


def _prepare_in_turn(source: Source, shared: Mapping[str, str]) -> tuple[object, dict[str, str]]:
    """What is in memory or on disk is prepared now. A stream waits, since that draws from it."""
    inner, own, _ = unwrap(source)
    at_rest = (str, os.PathLike, bytes, bytearray, memoryview)
    if isinstance(inner, at_rest) or hasattr(inner, "__array__"):
        return prepare_with_options(source, shared)
    return lambda: prepare_with_options(source, shared)[0], own


def _if_saved(source: _Given) -> _Given:
    """The result that a .json file holds, if it holds one."""
    if isinstance(source, str | os.PathLike) and _core.is_result_file(os.fsencode(source)):
        return load(source)
    return source


def _run_together(
    sources: list[Source], options: dict[str, Value], like: Result | None = None
) -> Comparison:
    seeds = options["seeds"] = seeds_text(options.get("seeds"))
    arguments = arguments_from(options, COMPARE)
    shared = reading_from(options, COMPARE)
    ready = prepare_with_options if len(sources) <= _core.MAX_SIDE_BY_SIDE else _prepare_in_turn
    if seeds is not None:
        ready = prepare_for_seeds
    start = _core.compare if like is None else partial(_core.compare_like, like._outcome)
    return Comparison(start([ready(one, shared) for one in sources], arguments))


@lists_options(SOURCE)
def source(source: Source, *, state: object = None, **options: Value) -> Source:
    """Gives a source options of its own, which override those of the call that takes it.

    `state` is the first value of a model's arguments after its input.
    """
    return WithOptions(source, reading_from(options, SOURCE), state)


@lists_options(RUN)
def run(source: Source, *, force: bool = False, state: object = None, **options: Value) -> Result:
    """Tests one source. Raises Error if it cannot be judged. `state` is as for source()."""
    arguments = arguments_from(options, RUN)
    arguments.force = force
    prepared = prepare_with_options(_with_name(source, None), reading_from(options, RUN), state)
    return Result(_core.run([prepared], arguments))


@lists_options(COMPARE)
def compare(*sources: _Given | Mapping[str, _Given], **options: Value) -> Comparison:
    """Runs the same settings on each source, and judges them together. A dictionary names them.

    Results, or their .json files, stand beside the others as they are. The others then take the
    first one's settings, unless you give any. With `seeds`, a source that can be called, such as
    numpy.random.PCG64, is called with each seed, and a model is fed from each.
    """
    named = [(_if_saved(one), name) for one, name in _named(sources)]
    live = [_with_name(one, name) for one, name in named if not isinstance(one, Report)]
    if len(live) == len(named):
        return _run_together(live, options)
    if options and not live:
        raise Error("these are all results, which no option can change; leave the options out")
    if options.get("seeds") is not None:
        raise Error("a result cannot be run on other seeds; compare the generators alone")
    if len(live) > _core.MAX_SIDE_BY_SIDE:
        raise Error(
            f"at most {_core.MAX_SIDE_BY_SIDE} sources are run beside results; compare them first"
        )
    for one, _ in named:
        if isinstance(one, Report) and not isinstance(one, Result | Comparison):
            raise Error(
                f"compare takes runs and comparisons, not a {type(one).__name__}; leave it out"
            )
    saved = Comparison(
        _core.side_by_side([(one._outcome, name) for one, name in named if isinstance(one, Report)])
    )
    like = next(iter(saved.results), None)
    fresh = iter(_run_together(live, options | {"related": True}, like).results if live else [])
    reports = [
        (one, name) if isinstance(one, Report) else (next(fresh), None) for one, name in named
    ]
    return Comparison(_core.side_by_side([(one._outcome, name) for one, name in reports]))


@lists_options(WINDOWS)
def windows(source: Source, **options: Value) -> Windows:
    """Finds which bits of each value pass, and so which `window` to give."""
    arguments = arguments_from(options, WINDOWS)
    prepared = prepare_with_options(source, reading_from(options, WINDOWS))
    return Windows(_core.windows([prepared], arguments))


@lists_options(DIAGNOSE)
def diagnose(*sources: Source | Mapping[str, Source], **options: Value) -> Diagnosis:
    """Looks at each source's values: distribution, entropy, correlation and more."""
    arguments = arguments_from(options, DIAGNOSE)
    return Diagnosis(_core.diagnose(_each(sources, options, DIAGNOSE), arguments))


@lists_options(ENTROPY)
def entropy(
    *sources: Source | Mapping[str, Source], restart: Source | None = None, **options: Value
) -> Entropy:
    """Assesses each source's min-entropy by NIST SP 800-90B. `restart` is a source too."""
    samples = _each(sources, options, ENTROPY) if sources else []
    return Entropy(_core.entropy(*prepare_samples(samples, restart, options)))


def load(path: str | os.PathLike[str]) -> Report:
    """Reads any .json file that the command or save() wrote."""
    return wrap(_core.load(os.fsencode(path)))
