"""Prints the figures as tables. Each ratio is the other's time over ours."""

import dataclasses
import statistics
from collections.abc import Callable

from contenders import Result

OURS, IREE, OTHER = "ours", "IREE", "other"


@dataclasses.dataclass
class Row:
    name: str
    is_model: bool
    flops: int
    bytes_moved: int
    results: dict[str, Result]

    def figure(self, contender: str, field: str) -> float | None:
        result = self.results.get(contender)
        value = getattr(result, field) if result and not result.failure else None
        return None if value is None else float(value)

    def ratio(self, contender: str, field: str) -> float | None:
        theirs, ours = self.figure(contender, field), self.figure(OURS, field)
        return theirs / ours if theirs and ours else None

    def rate(self, amount: int) -> float | None:
        """Our billions of `amount` per second."""
        ms = self.figure(OURS, "run_ms")
        return amount / ms / 1e6 if amount and ms else None


@dataclasses.dataclass
class Column:
    title: str
    value: Callable[[Row], float | None]
    digits: int = 2
    is_ratio: bool = False

    def show(self, value: float | None) -> str:
        return "-" if value is None else f"{value:.{self.digits}f}" + "x" * self.is_ratio


def figure(title: str, contender: str, field: str, digits: int = 2, unit: float = 1) -> Column:
    def value(row: Row) -> float | None:
        number = row.figure(contender, field)
        return None if number is None else number / unit

    return Column(title, value, digits)


def ratio(contender: str, field: str) -> Column:
    return Column("ratio", lambda row: row.ratio(contender, field), is_ratio=True)


def geometric_mean(rows: list[Row], column: Column) -> float | None:
    values = [value for row in rows if (value := column.value(row))]
    return statistics.geometric_mean(values) if values else None


def print_table(title: str, rows: list[Row], columns: list[Column]) -> None:
    columns = [c for c in columns if any(c.value(row) is not None for row in rows)]
    if not columns:
        return
    lines = [[title, *(c.title for c in columns)]]
    lines += [[row.name, *(c.show(c.value(row)) for c in columns)] for row in rows]
    if any(c.is_ratio for c in columns):
        means = (c.show(geometric_mean(rows, c)) if c.is_ratio else "" for c in columns)
        lines.append(["geometric mean", *means])
    widths = [max(map(len, cells)) for cells in zip(*lines)]
    print()
    for name, *cells in lines:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:]))
        print("  ".join([name.ljust(widths[0]), *padded]).rstrip())


def print_report(rows: list[Row]) -> None:
    run = [
        figure("ours ms", OURS, "run_ms"),
        Column("GFLOP/s", lambda row: row.rate(row.flops), 1),
        Column("GB/s", lambda row: row.rate(row.bytes_moved), 1),
    ]
    for other in dict.fromkeys(name for row in rows for name in row.results if name != OURS):
        run += [figure(f"{other} ms", other, "run_ms"), ratio(other, "run_ms")]
    print_table("Run time", rows, run)
    start = [
        figure("ours s", OURS, "compile_s"),
        figure("IREE s", IREE, "compile_s"),
        ratio(IREE, "compile_s"),
        figure("other s", OTHER, "compile_s"),
        ratio(OTHER, "compile_s"),
        figure("our first call s", OURS, "first_call_s"),
        figure("other's first call s", OTHER, "first_call_s"),
        figure("IREE's first call s", IREE, "first_call_s"),
    ]
    print_table("Compile time", rows, start)
    size = [
        figure("kernels", OURS, "kernels", 0),
        figure("weights MB", OURS, "weight_bytes", 0, 1e6),
        figure("live MB", OURS, "live_bytes", 0, 1e6),
        figure("device MB", OURS, "device_bytes", 0, 1e6),
        figure("our compiler MB", OURS, "compiler_peak_bytes", 0, 1e6),
        figure("IREE's compiler MB", IREE, "compiler_peak_bytes", 0, 1e6),
    ]
    print_table("Size and peak memory", [row for row in rows if row.is_model], size)
    for row in rows:
        for name, result in row.results.items():
            if result.failure:
                print(f"\n{row.name}: {name} failed, and is left out: {result.failure}")
