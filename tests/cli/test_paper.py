"""Tables and figures for a paper, and comparisons over several seeds."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas
import pytest
from conftest import ROOT, release_only
from junitparser import JUnitXml
from scipy import stats

SMALL = ["--bits", 20_000, "--sequences", 20]
QUICK = ["--bits", 10_000, "--sequences", 2, "--tests", "Frequency"]
HOSTILE = r"\input{x}%#$&_^~"


def compile_paper(body, packages="booktabs,graphicx"):
    Path("paper.tex").write_text(
        rf"\documentclass[twocolumn]{{article}}\usepackage{{{packages}}}"
        rf"\begin{{document}}{body}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-interaction=batchmode", "-halt-on-error", "paper"], check=True)
    return Path("paper.log").read_text()


def text_of(pdf):
    done = subprocess.run(["pdftotext", "-raw", pdf, "-"], capture_output=True, check=True)
    return " ".join(done.stdout.decode().split())


def groups_in(path):
    return json.loads(Path(path).read_text())["comparison"]["lot"]["by_seed"]


@release_only
def test_the_example_paper_compiles_with_its_tables_and_figures(bitassay):
    subprocess.run(["pdflatex", "--version"], check=True)  # The test is skipped without it.
    script = [ROOT / "examples" / "paper" / "build", "out", *map(str, SMALL)]
    subprocess.run(script, env={**os.environ, "BITASSAY": bitassay.path}, check=True)
    assert not re.search("Overfull|undefined|too large", Path("out/paper.log").read_text())
    text = text_of("out/paper.pdf")
    for part in ("Table 1:", "Table 2:", "Figure 1:", "Figure 2:", "5 of 5", "0 of 5", "18:11"):
        assert part in text
    assert "20 sequences of 20,000 bits" in text
    assert "Health fails on 0 of 5 0 of 5" in text


def test_a_compact_table_fits_a_column_and_has_the_full_tables_rates(bitassay):
    sources = ["pcg64", "mt19937:as=f32", "biased:p=0.52", "cosine:name=a name that is long"]
    bitassay("compare", *sources, *SMALL, "-o", "a.json", "-o", "full.tex", status=1)
    options = ["--layout", "compact", "--label", "tab:a", "--caption", HOSTILE]
    bitassay("report", "a.json", "-o", "a.tex", *options)

    def rates(path):
        line = re.search("^Runs &.*", Path(path).read_text(), re.M)[0]
        return re.findall(r"\d\.\d{3}", line)

    assert rates("a.tex") == rates("full.tex") and len(rates("a.tex")) == 4
    # Without graphicx nothing is scaled, so a table that is too wide would be overfull.
    assert "Overfull" not in compile_paper(r"\input{a}", "booktabs")
    assert r"\newlabel{tab:a}{{1}" in Path("paper.aux").read_text()
    text = text_of("paper.pdf")
    for part in ("input{x}%#$&", "20 sequences of 20,000 bits", "18:11", "(4) is a name that is"):
        assert part in text


def test_many_sources_make_several_tables_with_labels_of_their_own(bitassay):
    sources = [f"pcg64:seed={seed},name=s{seed}" for seed in range(8)]
    bitassay(
        "compare", *sources, *QUICK, "-o", "a.json", "-oa.tex", "--layout=compact", "--label=t"
    )
    assert re.findall(r"\\label\{(.*?)\}", Path("a.tex").read_text()) == ["t", "t-2"]
    bitassay("report", "a.json", "-o", "a.tex", "--layout", "wide")
    assert Path("a.tex").read_text().count(r"\begin{table*}") == 1


@release_only
def test_every_figure_of_a_comparison_goes_into_a_paper(bitassay):
    options = ["--figures", "f", "--figure-format", "tex", "--layout", "compact"]
    bitassay("compare", f"pcg64:name={HOSTILE}", "biased:p=0.6", *SMALL, *options, status=1)
    figures = sorted(Path("f").iterdir())
    assert len(figures) >= 6
    log = compile_paper("".join(rf"\noindent\input{{{path}}}\par" for path in figures), "graphicx")
    assert r"Overfull \hbox" not in log
    assert "input{x}%#$&" in text_of("paper.pdf")


def test_a_figure_alone_is_a_page_that_shows_the_bits(bitassay):
    bitassay("run", "pcg64", *SMALL, "--figures", "f", "--figure-format", "tex")
    subprocess.run(["pdflatex", "-interaction=batchmode", "f/bits.tex"], check=True)
    # A pixel of the drawing is 0.7 points, and a bit two pixels. So here a bit has four dots.
    raster = ["pdftoppm", "-gray", "-r", str(2 * 72 / 0.7), "bits.pdf"]
    _, size, _, dots = subprocess.run(raster, capture_output=True).stdout.split(b"\n", 3)
    page = np.frombuffer(dots, np.uint8).reshape(-1, int(size.split()[0]))
    packed = np.frombuffer(bitassay("generate", "pcg64", "--bits", 2**14).stdout, np.uint8)
    assert np.array_equal(page[40::4, 4::4][:128, :128].ravel() < 128, np.unpackbits(packed))


def test_each_seeds_run_is_that_of_run(bitassay, data):
    command = f"exec:{bitassay.path} generate pcg32:seed={{seed}}"
    sources = ["pcg64", "biased:p=0.53", command, "data.bin"]
    outputs = ["-o", "a.json", "-o", "a.csv", "-o", "a.xml", "-o", "a.html"]
    out = bitassay("compare", *sources, "--seeds", "7,2:3", *SMALL, *outputs, status=1).out
    assert "pcg64 passes on 3 of 3 seeds" in out and "passes on 0 of 3 seeds" in out
    assert [group["seeds"] for group in groups_in("a.json")] == [[7, 2, 3]] * 3 + [[]]
    results = json.loads(Path("a.json").read_text())["results"]
    for place, source in ((0, "pcg64:seed=7"), (4, "biased:p=0.53,seed=2"), (8, "pcg32:seed=3")):
        alone = bitassay.result(source, *SMALL)
        assert [results[place][key] for key in ("rows", "verdict")] == [
            alone["rows"],
            alone["verdict"],
        ]
    counts = pandas.read_csv("a.csv").query("battery == 'seeds'")
    assert counts[["passed", "total"]].values.tolist() == [[3, 3], [0, 3], [3, 3], [1, 1]]
    assert [suite.failures for suite in JUnitXml.fromfile("a.xml")][:4] == [0, 1, 0, 0]
    assert bitassay("report", "a.json").out == out


def test_a_seed_that_fails_by_chance_does_not_fail_the_comparison(bitassay):
    rate = ["--false-alarm-rate", 0.1]
    out = bitassay("compare", "aes-ctr", "--seeds", 100, *QUICK, *rate, "-o", "a.json").out
    assert 80 <= groups_in("a.json")[0]["passes"] < 100
    assert "Chance can explain" in out


def test_too_many_failing_seeds_fail_it_where_no_one_run_would(bitassay):
    source = "biased:p=0.505"
    bitassay("compare", source, "--seeds", 400, *QUICK, "-o", "a.json", status=1)
    lot = json.loads(Path("a.json").read_text())["comparison"]["lot"]
    assert not any(run["fails_lot"] for run in lot["sources"])
    (group,) = lot["by_seed"]
    assert group["p_value"] == pytest.approx(stats.binom.sf(399 - group["passes"], 400, 0.01))


def test_a_comparison_over_seeds_is_verified(bitassay, data):
    bitassay("compare", "pcg64", "data.bin", "wgan", "--seeds", 2, *QUICK, "-o", "a.json")
    bitassay("verify", "a.json")
    Path("data.bin").write_bytes(data[::-1])
    bitassay("verify", "a.json", status=1)


def test_a_stored_comparison_over_seeds_still_opens(bitassay):
    out = bitassay("report", Path(__file__).with_name("seeds-1.json")).out
    assert "pcg64 passes on 2 of 2 seeds" in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["pcg64", "--seeds", "5:1"], "give 1 to 1,000 seeds"),
        (["pcg64", "--seeds", "1:1e9"], "give 1 to 1,000 seeds"),
        (["pcg64", "--seeds", "1,000"], "write a thousand as 1000"),
        (["pcg64", "--seeds", "1,2,1"], "1 twice"),
        (["pcg64", "rns", "--seeds", 501], "1,002 runs"),
        (["pcg64:seed=1", "--seeds", 2], "seed=1 already"),
        (["data.bin", "--seeds", 2], "takes a seed"),
        (["pcg64", "--label", "t"], "-o FILE.tex"),
        (["pcg64", "-o", "a.tex", "--label", "a}b"], "letters, digits"),
        (["pcg64", "-o", "a.tex", "--layout", "narrow"], "compact or wide"),
        (["pcg64", "--figures", "f", "--figure-format", "pdf"], "--figure-format tex"),
        (["pcg64", "-o", "rows.tex", "--figures", ".", "--figure-format=tex"], "another output"),
    ],
)
def test_mistakes_are_named_before_any_work(bitassay, data, words, cause):
    assert cause in bitassay.refusal("compare", *words, "--sequences", 10**6)
