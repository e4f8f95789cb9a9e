"""Trajectory maps with their key, and the experiments' charts."""

import os

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from jointwise.data import Clip
from jointwise.features.maps import MapStyle, trajectory_colours, trajectory_maps
from jointwise.report.canvas import figure_at


def write_maps(clip: Clip, path: str | os.PathLike[str], style: MapStyle) -> None:
    maps = trajectory_maps(clip, style)
    with figure_at(path, 3 * len(maps) + 2.6, 3.3) as figure:
        *panels, key = figure.subplots(1, len(maps) + 1, width_ratios=[3] * len(maps) + [2])
        for axes, (plane, image) in zip(panels, maps.items(), strict=True):
            axes.imshow(image)
            axes.set(title=plane, xticks=[], yticks=[])
            axes.spines[:].set(visible=True, color="#cccccc")
        _draw_key(key, style)


def _draw_key(axes: Axes, style: MapStyle) -> None:
    """The colours of joints that move at even speeds, taken from the code that draws the maps."""
    speeds, sides = np.linspace(1, 0, 16), ("left", "right", "middle")
    paths = np.arange(65)[:, None, None] * np.tile(speeds, 3)[:, None] * np.ones(2)
    colours = trajectory_colours(paths.astype(np.float32), tuple(np.repeat(sides, len(speeds))), style)
    axes.imshow(colours.swapaxes(0, 1).round().astype(np.uint8), extent=(0, 1, 3, 0), aspect=0.3)
    axes.hlines([1, 2], 0, 1, color="white", linewidth=4)
    axes.set(title="key: fast above, slow below")
    axes.set_xticks([0, 1], ["start", "end"])
    axes.set_yticks([0.5, 1.5, 2.5], sides)
    axes.spines[:].set_visible(False)


def write_experiment(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """A panel a benchmark: a confusion matrix, lines over a numeric setting, or bars with the methods side by side."""
    _, series, setting, value = table.columns
    panels = list(table.groupby("benchmark", sort=False))
    is_confusion, is_curve = series == "true", pd.api.types.is_numeric_dtype(table[setting])
    most = max(rows[setting].nunique() for _, rows in panels)
    size = (
        (3 + 0.25 * most, 2.5 + 0.25 * most) if is_confusion else (4.2, 3.2) if is_curve else (5.5, 1.2 + 0.26 * most)
    )
    with figure_at(path, size[0] * len(panels), size[1]) as figure:
        for axes, (benchmark, rows) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
            grid = rows.pivot_table(value, setting, series, sort=False)
            axes.set_title(str(benchmark))
            if is_confusion:
                _draw_confusion(axes, grid.T)
            elif is_curve:
                grid.plot(ax=axes, marker="o", ylabel=f"{value} (%)", legend=False)
            else:
                grid.iloc[::-1].plot.barh(ax=axes, width=0.8, xlabel=value, ylabel="", legend=False)
        if not is_confusion and table[series].nunique() > 1:
            figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=2, frameon=False)


def _draw_confusion(axes: Axes, counts: pd.DataFrame) -> None:
    shares = counts.to_numpy() / np.maximum(counts.to_numpy().sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*np.nonzero(shares), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, f"{counts.iat[row, column]:.0f}", ha="center", va="center", color=colour, size=6)
    axes.set_xticks(range(counts.shape[1]), counts.columns, rotation=90)
    axes.set_yticks(range(len(counts)), counts.index)
    axes.set(xlabel="predicted", ylabel="true")
