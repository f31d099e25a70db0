"""Seeds, and the functions that make a source from each."""

from collections.abc import Iterable, Mapping
from itertools import islice

from . import _core
from ._core import Error
from ._options import Value
from ._sources import Feed, Source, is_model, prepare_with_options, unwrap


def seeds_text(seeds: Value | Iterable[int]) -> Value:
    if isinstance(seeds, range) and seeds.step == 1 and seeds:
        return f"{seeds[0]}:{seeds[-1]}"
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        return seeds
    # One more than is allowed is enough for the library to refuse it.
    return ",".join(f"{seed}:{seed}" for seed in islice(seeds, _core.MAX_STREAMS + 1))


def prepare_for_seeds(source: Source, shared: Mapping[str, str]) -> tuple[object, dict[str, str]]:
    """A function or a class makes a source from each seed, and a model's input takes it."""
    inner, own, state = unwrap(source)
    make: object = inner
    is_fed = is_model(inner, {**shared, **own})
    is_fixed = is_fed and _core.ignores_seed({**shared, **own})
    if is_fixed or not callable(make) or (isinstance(make, Iterable) and not is_fed):
        return prepare_with_options(source, shared)
    if "seed" in own:
        raise Error("a source has a seed of its own; leave that out, or leave out seeds")

    def with_seed(seed: int) -> Feed:
        seeded = inner if is_fed else make(seed)
        feed, _ = prepare_with_options(seeded, {**shared, **own, "seed": str(seed)}, state)
        if not isinstance(feed, Feed):
            raise Error("a function of the seed must return a generator or its output, not a name")
        return feed

    return with_seed, own
