"""The command's options, as keywords. The library's tables say which there are."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from . import _core

Value: TypeAlias = (
    str | float | os.PathLike[str] | Sequence[str | int | os.PathLike[str]]
    | Mapping[str, object] | None
)  # fmt: skip


class Option(NamedTuple):
    flag: str
    type: str  # What its value looks like. Empty for True or False.
    help: str
    kind: str
    repeatable: bool = False


Options: TypeAlias = Mapping[str, Option]

_ALL = {
    option.flag.replace("-", "_"): option
    for option in (
        *(Option(*row) for row in _core.options()),
        Option("name", "TEXT", "The source's name in reports", "format"),
        Option(
            "plugin",
            "FILE",
            "Load further generators and tests from this shared library",
            "windows",
            True,
        ),
        Option(
            "related",
            "",
            "The sources are related on purpose, so skip the checks between them",
            "lot",
        ),
        Option(
            "seeds",
            "SEEDS",
            "Run each generator on these seeds: a range, a list, or N for 1 to N",
            "lot",
        ),
        Option(
            "layout", "compact|wide", "Fit one column of a paper (compact), or two (wide)", "layout"
        ),
        Option("label", "NAME", "The LaTeX table's label", "latex"),
        Option("caption", "TEXT", "The LaTeX table's caption, as plain text", "latex"),
        Option(
            "figure-format",
            "svg|tex",
            "The plots' format; tex is for a LaTeX paper. Default: svg",
            "figures",
        ),
        Option("count", "N", "How many values to examine. Default: up to 2,000,000", "diagnose"),
        Option("seed", "N", "The seed of a generator, or of a model's input", "seed"),
        Option("history", "FILE.db", "Store the results in this SQLite file", "history"),
        Option(
            "exec",
            "COMMAND",
            "A command that prints a checkpoint's output, such as 'python s.py {}'",
            "watch",
        ),
        Option(
            "depends",
            "PATH",
            "Test every checkpoint again when one of these files changes",
            "watch",
            True,
        ),
        Option(
            "version",
            "TEXT",
            "Reuse stored results until this text changes, not until load's code does",
            "watch",
        ),
        Option(
            "baseline",
            "NAME",
            "The checkpoint to compare with. Default: the last that passed",
            "watch",
        ),
        Option(
            "gate",
            "newest|any",
            "Fail if the newest checkpoint has regressed, or if any has. Default: newest",
            "watch",
        ),
        Option("screen", "", "Stop early on a checkpoint that fails beyond doubt", "watch"),
    )
}
_READING = ("format", "window", "model")


def offered(*names: str) -> Options:
    """The options with these keywords or of these kinds."""
    return {key: option for key, option in _ALL.items() if key in names or option.kind in names}


WINDOWS = offered("format", "model", "windows")
COMPARE = offered(*_READING, "windows", "sweep", "compare", "lot")
RUN = offered(*_READING, "windows", "sweep", "compare", "run", "seed", "history")
SWEEP = offered(*_READING, "windows", "sweep", "seed", "history", "watch", "shard")
SOURCE = offered(*_READING, "seed")
LATEX = offered("layout", "latex")
FIGURES = offered("layout", "figures")
DIAGNOSE = offered(*_READING, "diagnose", "false_alarm_rate", "threads", "plugin", "picture")

# What follows an option in a message, and is not its value.
_PROSE = "a|an|and|as|for|has|if|in|is|it|keeps|or|reads|takes|the|to|was|where|which|with"


def in_keywords(message: str) -> str:
    """Words the command's options as keywords: `--width 32` becomes `width=32`."""

    def reword(match: re.Match[str]) -> str:
        key, value = match[1].replace("-", "_"), match[2]
        if key == "force" or (key in _ALL and not _ALL[key].type):
            return f"{key}=True" + (f" {value}" if value else "")
        if key not in _ALL:
            return match[0]
        if not value:
            return f"{key}="
        is_number_or_placeholder = re.fullmatch(r"[\d.]+|[A-Z]+|'.*'", value)
        return f"{key}={value}" if is_number_or_placeholder else f'{key}="{value}"'

    word = rf"(?!(?:{_PROSE})\b)('[^']*'|[^\s,;)`]*[^\s,;)`.](?:,\w+)*)"
    return re.sub(rf"(?<![\w-])--([a-z][a-z-]*)(?: {word})?", reword, message)


_Function = TypeVar("_Function", bound=Callable[..., Any])


def lists_options(options: Options) -> Callable[[_Function], _Function]:
    """Adds them to a function's help."""

    def document(function: _Function) -> _Function:
        lines = (
            f"        {key}={option.type or 'True'}: {option.help}\n"
            for key, option in options.items()
        )
        function.__doc__ = f"{function.__doc__}\n\n    Options:\n{''.join(lines)}"
        return function

    return document


def _text(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ":".join(map(str, value))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _items(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={_text(item)}" for name, item in value.items()]
    return [str(value)] if isinstance(value, str | os.PathLike) else [str(item) for item in value]


def _sorted_out(
    given: Mapping[str, Value], options: Options
) -> tuple[dict[str, str], dict[str, str], dict[str, list[str]]]:
    reading, values, lists = {}, {}, {}
    for key, value in given.items():
        if key not in options:
            raise TypeError(f"there is no option '{key}' here; use {', '.join(sorted(options))}")
        option = options[key]
        if value is None or not (option.type or value):
            continue
        if option.repeatable:
            lists[option.flag] = _items(value)
            if key == "tests" and not lists[key]:
                raise _core.Error("tests is empty; name some, or leave it out for SP 800-22")
        elif key in ("labels", "weights"):
            reading[option.flag] = ",".join(_items(value))
        elif option.kind in (*_READING, "seed"):
            reading[option.flag] = _text(value)
        else:
            values[option.flag] = _text(value)
    return reading, values, lists


def arguments_from(given: Mapping[str, Value], options: Options) -> _core.Arguments:
    return _core.Arguments(*_sorted_out(given, options))


def reading_from(given: Mapping[str, Value], options: Options) -> dict[str, str]:
    """Those that say how a source is fed and read."""
    return _sorted_out(given, options)[0]
