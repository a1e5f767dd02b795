"""The two kinds of bar chart that the notebooks draw."""

from pathlib import Path

import matplotlib.dates as dates
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

plt.style.use(Path(__file__).with_name("plots.mplstyle"))

USD = FuncFormatter(lambda value, _: f"${value:,.2f}".removesuffix(".00"))
PERCENT = FuncFormatter(lambda value, _: f"{value:g}%")
COUNT = FuncFormatter(lambda value, _: f"{value:,.0f}")

# Series of unknown or unpaid amounts are gray, to de-emphasize them.
MUTED = dict.fromkeys(["others", "unknown", "saved by the cache"], "#c2c8d0")


def add_legend(ax: Axes, *, reverse: bool = False) -> None:
    """Add the legend to the right of ax, so that it does not overlap the data."""
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), reverse=reverse)


def plot_weekly(table: pd.DataFrame, title: str, unit: FuncFormatter, *, stacked: bool = True) -> None:
    """Draw the columns of a table that is indexed by Mondays. A week without a row is a gap."""
    if table.empty:
        print(f"{title}: nothing to show.")
        return
    _, ax = plt.subplots()
    days = dates.date2num(table.index)
    width = 5.6 if stacked else 5.6 / len(table.columns)
    base = pd.Series(0.0, table.index)
    for index, (name, values) in enumerate(table.astype(float).fillna(0).items()):
        shift = 0 if stacked else (index + 0.5) * width - 2.8
        ax.bar(days + shift, values, width, bottom=base, label=name, color=MUTED.get(str(name)))
        if stacked:
            base = base + values
    ticks = table.index[:: 1 + len(table) // 9]
    ax.set_xticks(dates.date2num(ticks), [f"{day:%b} {day.day}" for day in ticks])
    ax.set(title=title, xlabel="Week beginning")
    ax.yaxis.set_major_formatter(unit)
    add_legend(ax, reverse=stacked)


def plot_ranking(table: pd.DataFrame, title: str, unit: FuncFormatter, *, stacked: bool = True) -> None:
    """Draw a horizontal bar for each row, the first on top."""
    if table.empty:
        print(f"{title}: nothing to show.")
        return
    ax = table.astype(float).plot.barh(stacked=stacked, width=0.75, legend=False)
    ax.invert_yaxis()
    ax.set(title=title, ylabel="")
    ax.xaxis.set_major_formatter(unit)
    ax.grid(axis="x")
    ax.grid(axis="y", visible=False)
    add_legend(ax)
