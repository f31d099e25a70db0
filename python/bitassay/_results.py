"""Views of a result file's content. Every figure in them comes from the library."""

import html
import io
import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._options import FIGURES, LATEX, Value, arguments_from, lists_options

if TYPE_CHECKING:
    import pandas


class Report:
    """What any command found."""

    def __init__(self, outcome: _core.Outcome) -> None:
        self._outcome = outcome

    @cached_property
    def data(self) -> dict[str, Any]:
        """The content of its .json file."""
        return dict(json.loads(self.render(".json")))

    @lists_options(LATEX)
    def render(self, extension: str, **options: Value) -> str:
        """The text of one format: .json .html .md .tex .csv .xml, or for a run .txt."""
        return self._outcome.render("." + extension, arguments_from(options, LATEX))

    @lists_options(LATEX)
    def save(self, path: str | os.PathLike[str], *, force: bool = False, **options: Value) -> None:
        """Writes the format that the extension names, whole or not at all.

        Without `force` it replaces only an empty file or a report of bitassay's.
        """
        self._outcome.save(os.fsencode(path), force, arguments_from(options, LATEX))

    @lists_options(FIGURES)
    def save_figures(
        self, folder: str | os.PathLike[str], *, force: bool = False, **options: Value
    ) -> list[str]:
        """Writes a file for each plot, and returns their paths. `force` is as for save()."""
        return self._outcome.save_figures(
            os.fsencode(folder), force, arguments_from(options, FIGURES)
        )

    def to_pandas(self) -> "pandas.DataFrame":
        """The tidy table of its .csv file."""
        import pandas

        return pandas.read_csv(
            io.StringIO(self.render(".csv")),
            dtype={"source": str, "label": str},
            keep_default_na=False,
            na_values=[""],
            float_precision="round_trip",
        )

    @property
    def passed(self) -> bool:
        raise _core.Error("a training's report has no verdict; test its model with run()")

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self._outcome.table()

    def _repr_html_(self) -> str:
        # In a frame, so that its styles keep out of the notebook.
        page = html.escape(self.render(".html"))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_json, (self.render(".json"),)


class Result(Report):
    """One source's run, with its verdict."""

    def __init__(self, outcome: _core.Outcome) -> None:
        super().__init__(outcome)
        self._passed, self.p_value, self.score, self.of = outcome.verdict()

    @property
    def passed(self) -> bool:
        return self._passed

    @property
    def name(self) -> str:
        return str(self.data["source"]["name"])

    @property
    def control(self) -> "Result | None":
        """For a model, the run of its input."""
        return _control_of(self._outcome)

    @property
    def batteries(self) -> dict[str, dict[str, Any]]:
        """Each battery's part of the .json file, by its id."""
        return {battery["id"]: battery for battery in self.data.get("batteries", [])}

    @cached_property
    def rows(self) -> np.recarray[Any, Any]:
        """A record a row, in NIST's order. What does not apply is NaN."""
        fields: list[Any] = [("test", object), ("label", object), ("total", int), ("passed", int)]
        fields += [("histogram", int, 10), ("uniformity", float), ("least", float)]
        fields += [("flagged", bool), ("failed", bool)]
        records = [tuple(row[field[0]] for field in fields) for row in self.data["rows"]]
        return np.array(records, dtype=fields).view(np.recarray)

    @cached_property
    def p_values(self) -> NDArray[np.float64]:
        """By row and sequence, with NaN where a row did not apply."""
        sequences = self.data["settings"]["sequences"]
        if sequences > 1 and not self.data["settings"]["p_values"]:
            raise _core.Error("the p-values were not kept; run it with p_values=True")
        table = np.full((len(self.data["rows"]), sequences), np.nan)
        for line, row in zip(table, self.data["rows"], strict=True):
            values = np.array(row.get("p_values", [row["least"]]), float)
            line[: len(values)] = values
        return table


def _control_of(outcome: _core.Outcome) -> Result | None:
    control = outcome.control()
    return None if control is None else Result(control)


class Comparison(Report):
    """The same settings on several sources, judged together."""

    @cached_property
    def results(self) -> list[Result]:
        """Each source's run, or past 64 sources those of the first 64 that fail."""
        return [Result(outcome) for outcome in self._outcome.results()]

    @property
    def passed(self) -> bool:
        return self._outcome.passed()

    @property
    def sources(self) -> list[dict[str, Any]]:
        """Each source's summary in the .json file. Empty for runs that were made apart."""
        return list(self.data.get("comparison", {}).get("lot", {}).get("sources", []))

    @property
    def passes(self) -> dict[str, tuple[int, int]]:
        """With `seeds`, each source's name, and on how many of how many seeds it passes."""
        groups = self.data.get("comparison", {}).get("lot", {}).get("by_seed", [])
        return {group["name"]: (group["passes"], group["runs"]) for group in groups}

    @property
    def ranking(self) -> list[dict[str, Any]]:
        """The sources by how much of their data the extended battery passes, the best first."""
        return list(self.data.get("comparison", {}).get("ranking", []))

    @property
    def pairs(self) -> list[dict[str, Any]]:
        """The pairs that are not independent; `first` and `second` are places in `sources`."""
        return list(self.data.get("comparison", {}).get("lot", {}).get("pairs", []))


class Windows(Report):
    """Which bits of a source's values pass."""

    @property
    def widest(self) -> str | None:
        window: str | None = self.data["windows"]["widest"]
        return window

    @property
    def passed(self) -> bool:
        return self.widest is not None


class Diagnosis(Report):
    """The value-level diagnostics of one or more sources."""

    @property
    def passed(self) -> bool:
        return all(source["passed"] for source in self.data["sources"])


class Sweep(Report):
    """What a sweep found. It has not passed if a checkpoint could not be tested."""

    @cached_property
    def _outline(self) -> dict[str, Any]:
        return self._outcome.outline()

    @property
    def passed(self) -> bool:
        return bool(self._outline["passed"])

    @property
    def summary(self) -> str:
        return str(self._outline["summary"])

    @cached_property
    def checkpoints(self) -> list[dict[str, Any]]:
        """Oldest first: name, iteration, passed, distance, regressed, broken and error."""
        return [one | {"name": os.fsdecode(one["name"])} for one in self._outline["checkpoints"]]

    def _name_at(self, place: int | None) -> str | None:
        return None if place is None else str(self.checkpoints[place]["name"])

    @property
    def best(self) -> str | None:
        """The best checkpoint, or while none passes the one closest to random."""
        return self._name_at(self._outline["best"])

    @property
    def first_bad(self) -> str | None:
        return self._name_at(self._outline["first_bad"])

    @property
    def control(self) -> Result | None:
        """The run of the models' input."""
        return _control_of(self._outcome)

    def result(self, name: str | os.PathLike[str]) -> Result:
        """The run of one checkpoint."""
        for place, one in enumerate(self.checkpoints):
            if one["name"] == os.fspath(name) and one["passed"] is not None:
                return Result(self._outcome.checkpoint(place))
        raise _core.Error(f"{name} has no result in this sweep; see its checkpoints")


class DeviceReport(Report):
    """A run and the entropy assessments of one device, as `bitassay report` joins them."""

    @property
    def passed(self) -> bool:
        return bool(self.data["passed"])


# In the order of the library's Contents. A module with a kind of its own adds it.
KINDS: dict[int, type[Report]] = {
    0: Result,
    1: Comparison,
    2: Windows,
    3: Diagnosis,
    6: Sweep,
    8: DeviceReport,
}


def wrap(outcome: _core.Outcome) -> Report:
    return KINDS.get(outcome.kind(), Report)(outcome)


def _from_json(text: str) -> Report:
    return wrap(_core.parse(text))
