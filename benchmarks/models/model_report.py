"""Prints the figures of the models as the Markdown tables of docs/benchmarks.md."""

from collections.abc import Iterable

from report import OURS, Row
from suite import OURS_FAR, PEERS


def ratio_to_best_peer(row: Row, field: str) -> float | None:
    """There is none if any peer failed, since that one might have been the best."""
    ratios = [row.ratio(name, field) for name in PEERS if name in row.results]
    return min(filter(None, ratios)) if ratios and all(ratios) else None


def show(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def show_time(row: Row, name: str, field: str) -> str:
    failed = name in row.results and row.results[name].failure
    return "fails" if failed else show(row.figure(name, field), ".1f")


def print_table(titles: list[str], lines: Iterable[list[str]]) -> None:
    print()
    for cells in [titles, ["---"] * len(titles), *lines]:
        print(f"| {' | '.join(cells)} |".replace("  ", " "))


def print_times(title: str, rows: list[Row], field: str) -> None:
    lines = (
        [
            f"`{row.name}`",
            *(show_time(row, name, field) for name in (OURS, *PEERS)),
            show(ratio_to_best_peer(row, field), ".2f"),
        ]
        for row in rows
    )
    print_table([title, "Ours", *PEERS, "Best peer over ours"], lines)
    for row in rows:
        if growth := row.ratio(OURS_FAR, field):
            print(f"\nA token at position 2,000 costs us {growth:.2f} times one at position 20.")


def print_report(rows: list[Row]) -> None:
    print_times("Time of a call, ms", rows, "run_ms")
    print_times("CPU time of a call, ms", rows, "cpu_ms")
    compiling = (
        [
            f"`{row.name}`",
            show(row.figure(OURS, "compile_s"), ".1f"),
            show((row.figure(OURS, "compiler_peak_bytes") or 0) / 1e6 or None, ".0f"),
        ]
        for row in rows
        if row.figure(OURS, "compile_s")
    )
    print_table(["Our compiler", "Time, s", "Memory, MB"], compiling)
    details = (
        [f"`{row.name}`", name, show(result.largest_error, ".0e"), " ".join(result.flags)]
        for row in rows
        for name, result in row.results.items()
    )
    print_table(["Model", "Contender", "Largest error", "Switches"], details)
    for row in rows:
        for name, result in row.results.items():
            if result.failure:
                print(f"\n{row.name}: {name} failed: {result.failure}")
