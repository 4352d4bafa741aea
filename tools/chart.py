"""Turns `./dev bench --json` into the chart or the tables of docs/internals/performance.md."""

import argparse
import json
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any

Row = dict[str, Any]  # One line of the benchmarks' output.

MIB = 1 << 20
WIDTH, MARGIN, PLOT_LEFT, PLOT_RIGHT = 900, 20, 440, 815
HEADER_HEIGHT, ROW_HEIGHT, BAR_HEIGHT = 76, 24, 14
INK, FAINT, GRID, PAPER = "#1f2328", "#59636e", "#e1e4e8", "#ffffff"
INKWELL_WINS, POSTGRES_WINS = "#2b6cb0", "#d9730d"


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    if value == 0:
        return "0"
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.{max(0, 2 - math.floor(math.log10(rounded)))}f}"


def target_against_postgres(row: Row) -> float | None:
    """A row with a baseline has its target as a ratio to that instead."""
    return None if "baseline" in row else row.get("target")


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(content)}</text>'


def bar(left: float, right: float, middle: float, colour: str) -> str:
    return (
        f'<rect x="{left:.1f}" y="{middle - BAR_HEIGHT / 2:.1f}" width="{right - left:.1f}" '
        f'height="{BAR_HEIGHT}" fill="{colour}"/>'
    )


def upright(x: float, top: float, bottom: float, colour: str, width: float = 1) -> str:
    return f'<path d="M{x:.1f} {top:.1f}V{bottom:.1f}" stroke="{colour}" stroke-width="{width}"/>'


def target_mark(x: float, middle: float) -> str:
    return upright(x, middle - 10, middle + 10, INK, 2.5)


def legend(middle: float) -> Iterator[str]:
    entries = [("Inkwell is faster", INKWELL_WINS), ("PostgreSQL is faster", POSTGRES_WINS)]
    x = MARGIN
    for label, colour in entries:
        yield bar(x, x + BAR_HEIGHT, middle, colour)
        yield text(x + 20, middle + 4, label)
        x += 45 + 7 * len(label)
    yield target_mark(x, middle)
    yield text(x + 10, middle + 4, "target")


def chart(rows: Sequence[Row]) -> Iterator[str]:
    """Bars that grow from 1 on a logarithmic axis, so that a loss is as long as the same win."""
    shown = [row["ratio"] for row in rows] + [target_against_postgres(row) or 1 for row in rows]
    lowest = min(-1, math.floor(math.log2(min(shown))))
    highest = max(1, math.ceil(math.log2(max(shown))))

    def x_of(ratio: float) -> float:
        share = (math.log2(ratio) - lowest) / (highest - lowest)
        return PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT)

    bottom = HEADER_HEIGHT + ROW_HEIGHT * len(rows)
    height = bottom + 36
    title = "Inkwell's throughput as a multiple of PostgreSQL's"
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        f'height="{height}" role="img" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="13" fill="{INK}">'
    )
    yield f"<title>{escape(title)}</title>"
    yield f'<rect width="{WIDTH}" height="{height}" rx="8" fill="{PAPER}"/>'
    yield text(MARGIN, 30, title, 'font-size="16" font-weight="bold"')
    yield from legend(53)
    for power in range(lowest, highest + 1):
        x = x_of(2.0**power)
        label = f"{2**power}" if power >= 0 else f"1/{2**-power}"
        yield upright(x, HEADER_HEIGHT, bottom + 4, GRID if power else FAINT)
        yield text(x, bottom + 20, label, f'text-anchor="middle" fill="{FAINT}"')
    for index, row in enumerate(rows):
        middle = HEADER_HEIGHT + ROW_HEIGHT * (index + 0.5)
        ratio = row["ratio"]
        left, right = sorted([x_of(1), x_of(ratio)])
        yield text(
            MARGIN + 16, middle + 4, str(row["workload"]), f'text-anchor="end" fill="{FAINT}"'
        )
        yield text(MARGIN + 26, middle + 4, row["name"])
        yield bar(left, right, middle, INKWELL_WINS if ratio >= 1 else POSTGRES_WINS)
        if target := target_against_postgres(row):
            yield target_mark(x_of(target), middle)
        yield text(
            WIDTH - MARGIN, middle + 4, f"{ratio:.2f}", 'text-anchor="end" font-weight="bold"'
        )
    yield "</svg>"


def verdict(row: Row) -> str:
    return "met" if row["met"] else "**missed**"


def rate(row: Row, key: str) -> str:
    return f"{figure(row[key]['rate'])} ({row[key]['spread']:.0%})" if key in row else ""


def latency(series: Row) -> str:
    return f"{figure(series['p50_us'])} / {figure(series['p99_us'])}"


def mebibytes(size: int) -> str:
    return f"{size / MIB:,.0f}"


def throughput_cells(row: Row) -> dict[str, str]:
    target = ""
    if "met" in row:
        target = f"{row['target']:.2g}"
        if "baseline" in row:
            target += f" of {row['baseline']['form']} (is {row['baseline_ratio']:.2f})"
        target += f": {verdict(row)}"
    return {
        "Inkwell, a second (spread)": rate(row, "inkwell"),
        "PostgreSQL": rate(row, "postgres"),
        "Ratio": f"**{row['ratio']:.2f}**",
        "Target": target,
        "SQLite in process": rate(row, "sqlite"),
        "Empty calls": rate(row, "empty"),
    }


def cost_cells(row: Row) -> dict[str, str]:
    return {
        "Inkwell p50 / p99, µs": latency(row["inkwell"]),
        "PostgreSQL p50 / p99, µs": latency(row["postgres"]),
        "Daemon's CPU, µs each": figure(row["cpu_us"]),
        "Daemon's peak, MiB": mebibytes(row["peak_resident_bytes"]),
        "PostgreSQL's form": row["postgres"]["form"],
    }


def delivery_cells(row: Row) -> dict[str, str]:
    return {
        "Delay p50 / p99, µs": latency(row["delay"]),
        "p99 in round trips": f"{row['p99_round_trips']:.1f}",
        "Target": f"under {row['target']:g}: {verdict(row)}" if "met" in row else "",
    }


def footprint_cells(row: Row) -> dict[str, str]:
    return {
        "File, MiB": mebibytes(row["database_bytes"]),
        "Launch to first reply, ms": figure(row["start_ms"]),
        "Idle memory, MiB": mebibytes(row["idle_resident_bytes"]),
        "Limits": verdict(row),
    }


def sidecar_cells(row: Row) -> dict[str, str]:
    return {
        "Cost": f"{figure(row['cost'])} {row['unit']}".replace(" %", "%"),
        "Target": f"at most {figure(row['most'])}: {verdict(row)}" if "met" in row else "",
    }


def table(records: Sequence[dict[str, str]]) -> str:
    """Leaves out the columns that are empty throughout."""
    headings = [heading for heading in records[0] if any(record[heading] for record in records)]
    body = [[record[heading] for heading in headings] for record in records]
    lines = [headings, ["---"] * len(headings), *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def having(key: str, rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if key in row]


def tables(rows: Sequence[Row]) -> Iterator[str]:
    compared = having("ratio", rows)
    for chosen, cells in [
        (having("target", compared), throughput_cells),
        ([row for row in compared if "target" not in row], throughput_cells),
        (compared, cost_cells),
        (having("delay", rows), delivery_cells),
        (having("start_ms", rows), footprint_cells),
        (having("cost", rows), sidecar_cells),
    ]:
        if chosen:
            yield table(
                [
                    {"#": str(row["workload"]), "Workload": row["name"]} | cells(row)
                    for row in chosen
                ]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "results",
        nargs="?",
        default="-",
        type=argparse.FileType(encoding="utf-8-sig"),
        help="standard input if absent",
    )
    parser.add_argument("--table", action="store_true", help="print Markdown tables, not an SVG")
    arguments = parser.parse_args()
    try:
        rows = [json.loads(line) for line in arguments.results if line.strip()]
    except ValueError as error:
        sys.exit(f"chart.py: the input is not the output of ./dev bench --json: {error}")
    rows.sort(key=lambda row: row.get("workload", 0))
    compared = having("ratio", rows)
    if not compared:
        sys.exit("chart.py: no row of the input was measured beside PostgreSQL")
    print("\n\n".join(tables(rows)) if arguments.table else "\n".join(chart(compared)))


if __name__ == "__main__":
    main()
