"""The table and the plot that tools/peers writes."""
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]
COLOURS = {"twingrid": "#e4572e", "CUDA": "#2f4858", "blocked CUDA": "#111111", "JAX": "#5d8aa8",
           "torch.compile": "#a9c2d3"}
OTHER_COLOUR = "#8a8f98"


def timed_peers(row: Record) -> dict[str, Record]:
    return {name: peer for name, peer in row["peers"].items() if "rate" in peer}


def our_timing(row: Record) -> Record:
    return {**row["twingrid"], "rate": row["twingrid"]["cell_steps_per_second"]}


def ratio(row: Record) -> float:
    return float(our_timing(row)["rate"] / max(peer["rate"] for peer in timed_peers(row).values()))


def size_text(row: Record) -> str:
    return f"{row['side']}{'³' if row.get('axes') == 3 else '²'}"


def backend_text(row: Record) -> str:
    return str(row["backend"]) + {"mesa": ", Mesa", "web": ", Chromium"}.get(row["suite"], "")


def rate_text(timing: Record) -> str:
    if "rate" not in timing:
        return "failed" if "failed" in timing else "not installed"
    rate = timing["rate"] / 1e9
    spread = (timing["fastest"] - timing["slowest"]) / 2 / timing["rate"]
    return f"{rate:,.0f} ±{spread:.0%}" if rate >= 100 else f"{rate:.3g} ±{spread:.0%}"


def table(results: Record) -> str:
    devices = sorted({row["twingrid"]["device"] for row in results["rows"]})
    lines = [f"{results['machine']}. Devices: {'; '.join(devices)}.", "",
             "Rates are 10⁹ cell-steps a second: the median of the runs, ± half their range.", "",
             "| Rule | Grid | Back end | twingrid | Peers | Ratio to the best | Target |", "|---" * 7 + "|"]
    for row in results["rows"]:
        peers = ", ".join(f"{name} {rate_text(peer)}" for name, peer in row["peers"].items())
        times = ratio(row) if timed_peers(row) else 0
        verdict = "" if not times else ", met" if times >= row["target"] else ", **missed**"
        cells = [row["rule"], size_text(row), backend_text(row), rate_text(our_timing(row)), peers,
                 f"{times:.2f}" if times else "", f"{row['target']:g}{verdict}" if row["target"] else ""]
        lines.append(f"| {' | '.join(cells)} |")
    lines += ["", "| Figure | Measured |", "|---|---|"]
    lines += [f"| {name} | {value} |" for name, value in results["figures"].items()]
    return "\n".join(lines) + "\n"


def draw_panel(axes: Any, title: str, rows: list[Record]) -> None:
    for place, row in enumerate(rows):
        timings = {"twingrid": our_timing(row), **timed_peers(row)}
        for index, (name, timing) in enumerate(timings.items()):
            x, rate = place + 0.2 * (index - (len(timings) - 1) / 2), timing["rate"] / 1e9
            spread = [[rate - timing["slowest"] / 1e9], [timing["fastest"] / 1e9 - rate]]
            axes.bar(x, rate, 0.18, yerr=spread, color=COLOURS.get(name, OTHER_COLOUR), label=name,
                     error_kw={"linewidth": 0.6})
            if index == 0:
                top = max(other["fastest"] for other in (timing, *timed_peers(row).values())) / 1e9
                axes.annotate(f"{ratio(row):.2f}×", (x, top), (0, 3), ha="center", fontsize=9,
                              textcoords="offset points", color=COLOURS[name], weight="bold")
    axes.set_xticks(range(len(rows)), [size_text(row) for row in rows])
    axes.set_xlim(-0.65, len(rows) - 0.35)
    axes.margins(y=0.1)
    axes.set_title(title, fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(axis="x", length=0)


def plot(results: Record, path: Path) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        print("no plot, since matplotlib is not installed", file=sys.stderr)
        return
    panels: dict[str, list[Record]] = {}
    for row in filter(timed_peers, results["rows"]):
        panels.setdefault(f"{row['rule']}\n{backend_text(row)}", []).append(row)
    if not panels:
        print("no plot, since no peer ran", file=sys.stderr)
        return
    widths = [len(rows) for rows in panels.values()]
    figure = Figure(figsize=(max(6.0, 0.62 * sum(widths) + 0.65 * len(widths)), 4.2), layout="constrained")
    all_axes = figure.subplots(1, len(panels), squeeze=False, gridspec_kw={"width_ratios": widths})[0]
    legend: dict[str, Any] = {}
    for axes, (title, rows) in zip(all_axes, panels.items()):
        draw_panel(axes, title, rows)
        bars, names = axes.get_legend_handles_labels()
        legend.update(zip(names, bars))
    all_axes[0].set_ylabel("10⁹ cell-steps a second")
    figure.supxlabel(" ")  # leaves room for the legend
    figure.legend(legend.values(), legend.keys(), loc="lower center", ncol=len(legend), frameon=False)
    figure.suptitle(f"twingrid and its peers on {results['rows'][0]['twingrid']['device']}", weight="bold")
    figure.savefig(path, dpi=120)
