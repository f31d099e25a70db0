"""From Python's objects to what the library reads."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, takewhile
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import Error

Source: TypeAlias = (
    str | os.PathLike[str] | bytes | bytearray | memoryview
    | np.random.Generator | np.random.BitGenerator | Iterable[Any] | Callable[[], Any]
)  # fmt: skip

_NOTHING = np.empty(0, np.uint8)
_WORDS_AT_ONCE = 1 << 16


@dataclass
class Feed:
    """Bytes in memory. `more` gives the next, and none at the end."""

    name: str
    first: NDArray[np.uint8]
    dtype: str = ""  # Empty for bytes, which are read as a file's are.
    columns: int = 1
    more: Callable[[], NDArray[np.uint8]] | None = None
    endless: bool = False


def _feed_of(chunk: Any, name: str) -> Feed:
    if isinstance(chunk, str):
        chunk = chunk.encode()
    if isinstance(chunk, bytes | bytearray):
        return Feed(name, np.frombuffer(chunk, np.uint8))
    if hasattr(chunk, "detach"):
        chunk = chunk.detach().cpu().numpy()
    if np.ma.is_masked(chunk):  # type: ignore[no-untyped-call, unused-ignore]
        raise Error(f"{name} has masked values; give array.compressed()")
    array = np.ascontiguousarray(chunk)
    if array.dtype.kind not in "biuf":
        raise Error(f"{name} holds {array.dtype}; give bytes, integers, booleans or floats")
    columns = array.shape[-1] if array.ndim > 1 and array.size else 1
    return Feed(name, array.reshape(-1).view(np.uint8), array.dtype.str, columns)


def _in_batches(items: Iterator[Any]) -> Iterator[Any]:
    """Chunks as they come, and single numbers many at a time."""
    for item in items:
        if not isinstance(item, int | float | np.generic):
            yield item
            continue
        numbers = [item, *islice(items, _WORDS_AT_ONCE)]
        # NumPy would make floats of a mix of small and large integers.
        is_unsigned = all(type(number) is int and number >= 0 for number in numbers)
        yield np.array(numbers, np.uint64 if is_unsigned else None)


def _stream_of(items: Iterator[Any], name: str, endless: bool = False) -> Feed:
    feeds = (feed for item in _in_batches(items) if (feed := _feed_of(item, name)).first.size)
    stream = next(feeds, Feed(name, _NOTHING))

    def more() -> NDArray[np.uint8]:
        feed = next(feeds, None)
        if feed and feed.dtype != stream.dtype:
            was, now = stream.dtype or "bytes", feed.dtype or "bytes"
            raise Error(f"{name} changed from {was} to {now}; give chunks of one type")
        return feed.first if feed else _NOTHING

    stream.more, stream.endless = more, endless
    return stream


def _words_of(bits: np.random.BitGenerator) -> Iterator[NDArray[Any]]:
    """Its own output: a draw from a type's whole range is passed on as it is."""
    word = np.dtype(np.uint32 if isinstance(bits, np.random.MT19937) else np.uint64)
    generator = np.random.Generator(bits)
    while True:
        yield generator.integers(256**word.itemsize, size=_WORDS_AT_ONCE, dtype=word.type)


def _returns_of(call: Callable[[], Any]) -> Iterator[Any]:
    def goes_on(chunk: Any) -> bool:
        if isinstance(chunk, bytes | str | list | np.ndarray):
            return np.size(chunk) > 0 if isinstance(chunk, np.ndarray) else len(chunk) > 0
        return chunk is not None and not (hasattr(chunk, "numel") and chunk.numel() == 0)

    return takewhile(goes_on, (call() for _ in count()))


def prepare(source: Source) -> str | list[bytes] | Feed:
    if isinstance(source, str):
        return source
    if isinstance(source, os.PathLike):
        path = os.fspath(source)
        return path if path.lower().endswith((".onnx", ".rns")) else [os.fsencode(path)]
    if isinstance(source, np.random.Generator):
        source = source.bit_generator
    if isinstance(source, np.random.BitGenerator):
        return _stream_of(_words_of(source), f"NumPy's {type(source).__name__}", endless=True)
    if isinstance(source, bytes | bytearray):
        return _feed_of(source, "the bytes")
    if isinstance(source, memoryview) or hasattr(source, "__array__"):
        return _feed_of(source, "the array")
    if hasattr(source, "read"):
        return _stream_of(_returns_of(lambda: source.read(1 << 20)), "the file object")
    if isinstance(source, list | tuple):
        # It has an end, so like an array it is tested whole.
        stream = _stream_of(iter(source), "the list")
        assert stream.more
        chunks = [stream.first, *takewhile(np.size, (stream.more() for _ in count()))]
        return Feed(stream.name, np.concatenate(chunks), stream.dtype, stream.columns)
    if isinstance(source, Iterable):
        return _stream_of(iter(source), "the iterable")
    if callable(source):
        return _stream_of(_returns_of(source), "the function")
    raise TypeError(f"cannot read {type(source).__name__}; give a path, bytes, an array or chunks")
