"""The report: everything as JSON, and the tables as Markdown."""

from __future__ import annotations

import collections
import json
import pathlib

from packed.arrays import Json

# The share of a rival's speed that each of these benchmarks is to reach, most telling first.
GOALS = {
    "matmul_f32_4096": ("PyTorch", 0.80),
    "matmul_f16_4096": ("PyTorch", 0.60),
    **dict.fromkeys(
        [
            "add_4096",
            "softmax_4096",
            "matvec_f16_nk",
            "matvec_f16_kn",
            "rms_norm_4096",
            "layer_norm_768",
            "sum_rows",
            "bias_gelu",
            "matvec_f32_nk",
            "matvec_f32_kn",
        ],
        ("copy", 0.85),
    ),
}
NOT_REACHED = "not reached"
NO_REFERENCE = "nothing"


def shorten(text: str) -> str:
    """The JSON has all of it."""
    return " ".join(text.split())[:300]


def format_row(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def format_benchmark(name: str, result: Json) -> str:
    times = result["ms"]
    ours = times["ours"]

    def share(rival: str) -> str:
        return f"{times[rival] / ours:.0%}" if rival in times else ""

    def rate(amount: int) -> str:
        return f"{amount / ours / 1e6:.1f}" if amount else ""

    goal = ""
    rival, least = GOALS.get(name, ("", 0))
    if rival in times:
        goal = f"{least:.0%} of {rival}: {'met' if times[rival] / ours >= least else 'missed'}"
    return format_row(
        [name, f"{ours:.4f}", rate(result["flops"]), rate(result["bytes"])]
        + [share("PyTorch"), share("copy"), share("untuned"), goal, result["reference"]]
    )


def count_outcomes(results: list[Json]) -> str:
    counts = collections.Counter(result["outcome"] for result in results)
    right = counts.pop("right", 0)
    others = "".join(f", {count} {outcome}" for outcome, count in sorted(counts.items()))
    return f"{right} right of {len(results)}{others}"


def format_report(report: Json) -> str:
    lines = ["# ConvertToSPIRV on a device", ""]
    lines += [f"- {name}: {text}" for name, text in report["about"].items()]
    lines += ["- Search for a driver:"]
    lines += [f"  - {shorten(line)}" for line in report["driver_search"]]
    for stage, results in report["stages"].items():
        lines += ["", f"## {stage}: {count_outcomes(list(results.values()))}"]
        if timed := {name: each for name, each in results.items() if "ours" in each.get("ms", {})}:
            headings = ["Program", "ms", "GFLOP/s", "GB/s", "Of PyTorch's speed", "Of a copy's"]
            headings += ["Of the untuned", "Goal", "Checked against"]
            lines += ["", format_row(headings), format_row(["---"] * len(headings))]
            lines += [format_benchmark(name, result) for name, result in timed.items()]
        remarks = []
        for name, result in results.items():
            if "reason" in result:
                remarks.append(f"**{result['outcome']}** {name}: {result['reason']}")
            remarks += [f"{name}: {note}" for note in result.get("notes", [])]
        if remarks:
            lines += ["", *(f"- {shorten(remark)}" for remark in remarks)]
    return "\n".join(lines) + "\n"


def save(report: Json, folder: pathlib.Path) -> None:
    """Whenever the run is killed, each file is whole."""
    texts = {"report.json": json.dumps(report, indent=1), "report.md": format_report(report)}
    for name, text in texts.items():
        partial = folder / f"{name}.partial"
        partial.write_text(text, encoding="utf-8")
        partial.replace(folder / name)
