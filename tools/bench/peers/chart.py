"""Draws runs of the script: for each kernel, how many times as long each peer takes as Ashlar."""

from importlib import import_module
from typing import Any

from workloads import WORKLOADS

# These colours stay apart for the colour-blind, and the markers in grey.
STYLES = {
    "torch.compile": ("#d55e00", "o"),
    "JAX": ("#0072b2", "s"),
    "ndimage": ("#009e73", "^"),
    "pyclesperanto": ("#cc79a7", "D"),
    "Halide": ("#000000", "x"),
}
TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)


def draw_run(axes: Any, run: dict[str, Any], names: list[str]) -> None:
    ours = run["Ashlar"]["seconds"]
    for library, (colour, marker) in STYLES.items():
        seconds = run.get(library, {}).get("seconds", {})
        shown = [name for name in names if name in seconds and name in ours]
        if shown:
            ratios = [seconds[name] / ours[name] for name in shown]
            package, version = run[library]["package"], run[library]["version"]
            label = library if library.lower().startswith(package) else f"{library} of {package}"
            places = [names.index(name) for name in shown]
            axes.plot(
                ratios, places, marker, color=colour, markersize=4.5, label=f"{label} {version}"
            )
    axes.set_xscale("log")
    least, most = axes.get_xlim()
    axes.set_xticks(TICKS, map(str, TICKS))
    axes.set_xticks([], minor=True)
    axes.set_xlim(min(least, 0.5), max(most, 2))
    axes.axvspan(axes.get_xlim()[0], 1, color="#fbe5d6", zorder=0)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(color="#dddddd", linewidth=0.5)
    axes.set_title(run["Ashlar"]["device"])
    axes.set_xlabel("the peer's time over Ashlar's; Ashlar loses in the shade")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.08), ncols=2, frameon=False)
    times = axes.secondary_yaxis("right")
    labels = [f"{ours[name] * 1e3:.{1 if ours[name] < 0.1 else 0}f}" if name in ours else ""
              for name in names]  # fmt: skip
    times.set_yticks(range(len(names)), labels)
    times.set_ylabel("Ashlar's time in ms")


def draw(runs: list[dict[str, Any]], path: str) -> None:
    """A panel for each run. The file's ending chooses its format."""
    settings = {"font.size": 8.5, "svg.fonttype": "none", "svg.hashsalt": "ashlar"}
    timed = {name for run in runs for name in run["Ashlar"]["seconds"]}
    names = [work.name for work in WORKLOADS if work.name in timed]
    with import_module("matplotlib").rc_context(settings):
        size = (1 + 4.2 * len(runs), 1.6 + 0.19 * len(names))
        figure = import_module("matplotlib.figure").Figure(size, layout="constrained")
        panels = figure.subplots(1, len(runs), sharey=True, squeeze=False)[0]
        for axes, run in zip(panels, runs):
            draw_run(axes, run, names)
        panels[0].set_yticks(range(len(names)), names)
        panels[0].set_ylim(len(names) - 0.5, -0.5)
        figure.savefig(path, metadata={"Date": None})
