"""A map of the world, with each country's papers and the papers that countries share."""

import json
from importlib.resources import files

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from scipy import sparse

from clustrum import Findings, Undefined
from clustrum.helpers import abridged, cluster_colour, figure_width
from clustrum_plugins.corpus import Corpus, country_of_code
from clustrum_plugins.review.charts import WIDTH, type_size
from clustrum_plugins.review.fields import actors_of

LINKS, LEAST_SHARED = 25, 2
EXTENT = (-2.15, 2.65, -1.05, 1.34)  # of the inhabited world, as projected
LEGEND = 0.42  # inches


def map_world(corpus: Corpus) -> Findings:
    """Return the figure `world`, and the table of all pairs of countries."""
    if (countries := actors_of(corpus, "countries")) is None:
        raise Undefined("the records have no countries: export the authors' addresses")
    shared = sparse.triu(countries.pairs(), 1, format="coo")
    ends = {"first": countries.names.gather(shared.row), "second": countries.names.gather(shared.col)}
    pairs = pl.DataFrame(ends | {"papers": shared.data}).sort("papers", *ends, descending=[True, False, False])
    world = json.loads(files("clustrum_plugins.review").joinpath("world.json").read_text("utf-8"))["countries"]
    places = {country_of_code(code): place for code, place in world.items()}
    # A thesaurus may have given a country another of its names.
    known = {name: usual for name in countries.names if (usual := country_of_code(name)) and usual in places}
    if not known:
        raise Undefined("no country of the records is on today's map")
    papers = {known[name]: n for name, n in zip(countries.names, countries.frequency, strict=True) if name in known}
    links = [(known[a], known[b], n) for a, b, n in pairs.rows() if a in known and b in known and n >= LEAST_SHARED]
    links = links[:LINKS]

    caption = "Papers by the countries of their authors."
    if links:
        caption += f" Lines join the pairs that share most papers; the widest stands for {links[0][2]:,}."
    if absent := [name for name in countries.names if name not in known]:
        caption += f" Not on the map: {abridged(absent, 5)}."
    caption += " Small countries are dots. Made with Natural Earth."
    return Findings(
        tables={"joint_papers": pairs},
        figures={"world": _draw(places, papers, links)},
        captions={"world": caption, "joint_papers": "Each pair of countries, and the papers with an address in both."},
    )


def equal_earth(tenths: list[int]) -> np.ndarray:
    """Project longitudes and latitudes, given in turn in tenths of a degree, so that areas stay true."""
    longitude, latitude = np.radians(np.reshape(tenths, (-1, 2)).T / 10)
    angle = np.arcsin(np.sqrt(3) / 2 * np.sin(latitude))
    height = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])
    return np.column_stack([2 / np.sqrt(3) * longitude * np.cos(angle) / height.deriv()(angle), height(angle)])


def _draw(places: dict, papers: dict[str, int], links: list[tuple[str, str, int]]) -> Figure:
    width, (left, right, bottom, top) = figure_width(WIDTH), EXTENT
    height = width * (top - bottom) / (right - left) + LEGEND
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, LEGEND / height, 1, 1 - LEGEND / height), xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    steps = [step * 10**power for power in range(8) for step in (1, 3)]
    bounds = steps[: np.searchsorted(steps, max(papers.values()), "right") + 1]
    shades = ListedColormap(colormaps["Blues"](np.linspace(0.25, 0.95, len(bounds) - 1))).with_extremes(under="0.92")
    scale = BoundaryNorm(bounds, shades.N)
    # The largest first, since it may surround another.
    outlines = [
        (equal_earth(ring), papers.get(name, 0)) for name, place in places.items() for ring in place["outlines"]
    ]
    shapes, counts = zip(*sorted(outlines, key=lambda outline: -np.ptp(outline[0], axis=0).prod()), strict=True)
    land = PolyCollection(shapes, array=counts, cmap=shades, norm=scale, edgecolors="white", linewidths=0.25)
    axes.add_collection(land)
    points = {name: equal_earth(places[name]["point"])[0] for name in papers}
    if small := [name for name in papers if not places[name]["outlines"]]:
        x, y = np.array([points[name] for name in small]).T
        axes.scatter(x, y, 2 * width, shades(scale([papers[name] for name in small])), edgecolors="0.3", linewidths=0.3)
    along = np.linspace(0, 1, 20)[:, None]
    arcs = [
        points[a] + along * (points[b] - points[a]) + along * (1 - along) * [0, 0.4 * np.hypot(*points[b] - points[a])]
        for a, b, _ in links
    ]
    widths = [0.2 + 0.4 * width * count / links[0][2] for *_, count in links]
    axes.add_collection(LineCollection(arcs, linewidths=widths, colors=cluster_colour(1), alpha=0.75))
    bar = figure.add_axes((0.25, 0.24 / height, 0.6, 0.08 / height))
    figure.colorbar(land, bar, orientation="horizontal", ticks=bounds, format="{x:,g}")
    bar.tick_params(labelsize=type_size(), length=2)
    figure.text(0.23, 0.28 / height, "Papers", ha="right", va="center", size=type_size())
    return figure
