"""Usage: chart.py OUTPUT.svg LABEL=FIGURES.json...

Draws our speed over IREE's, from files that benchmarks/run --json has written.
"""

import json
import pathlib
import sys

import matplotlib
from matplotlib.figure import Figure


def read_ratios(path: pathlib.Path) -> dict[str, float]:
    ratios = {}
    for row in json.loads(path.read_text())["workloads"]:
        ours, theirs = row["results"]["ours"], row["results"]["IREE"]
        if not ours["failure"] and not theirs["failure"]:
            ratios[row["name"]] = theirs["run_ms"] / ours["run_ms"]
    return ratios


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    pairs = (argument.split("=", 1) for argument in sys.argv[2:])
    series = {label: read_ratios(pathlib.Path(path)) for label, path in pairs}
    names = list(dict.fromkeys(name for ratios in series.values() for name in ratios))

    figure = Figure(figsize=(8, 1 + len(names) / 4), layout="constrained")
    axes = figure.subplots()
    for (label, ratios), marker in zip(series.items(), "oDs^"):
        axes.plot([*ratios.values()], [*map(names.index, ratios)], marker, label=label)
    axes.axvline(1, color="black")
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("IREE's time over ours")
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names), -1)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=len(series))
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(sys.argv[1], metadata={"Date": None})


if __name__ == "__main__":
    main()
