import io
import itertools
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.manifold import trustworthiness
from sklearn.metrics import silhouette_score
from sklearn.neighbors import kneighbors_graph

import clustrum
from clustrum.drawing import scene as scenes
from clustrum.drawing import style
from clustrum.drawing.scene import build_scene


def planted(sizes, rng, frequency=None):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    chance = np.where(groups[:, None] == groups, 0.4, 0.02)
    weights = np.triu((rng.random(chance.shape) < chance) * rng.uniform(1, 3, chance.shape), 1)
    names = [f"a rather long name {node}" for node in range(len(groups))]
    return clustrum.Graph(names, weights + weights.T, frequency=frequency), clustrum.Clustering(groups)


def labels_of(figure):
    return [text for text in figure.axes[0].texts if (text.get_gid() or "").startswith("label")]


def test_each_node_is_nearest_to_nodes_of_its_cluster(rng):
    scene = build_scene(*planted([60, 40, 30, 10], rng))
    apart = cdist(scene.positions, scene.positions) + np.diag(np.full(140, np.inf))
    assert np.mean(scene.groups[apart.argmin(axis=1)] == scene.groups) > 0.97
    assert (apart > scene.radii[:, None] + scene.radii).all()


def test_the_seed_alone_decides_the_layout(rng):
    graph, clustering = planted([20, 20], rng)
    first, again, other = (build_scene(graph, clustering, seed=seed).positions for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_a_chain_is_unfolded():
    chain = sparse.diags_array([np.ones(29)] * 2, offsets=[1, -1])
    scene = build_scene(clustrum.Graph(list(map(str, range(30))), chain))
    steps = pdist(scene.nodes[:, None])
    assert np.corrcoef(steps, pdist(scene.positions))[0, 1] > 0.95


def test_labels_neither_overlap_nor_leave_the_page_as_matplotlib_measures_them(rng):
    figure = clustrum.draw_map(*planted([80, 60, 40], rng, frequency=rng.zipf(1.8, 180)))
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer).padded(-0.5) for text in labels_of(figure)]
    assert len(boxes) > 25
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)


def test_points_are_drawn_where_they_are_without_building_edges(rng):
    points = rng.normal(size=(300, 2)) * [5, 1]
    graph = clustrum.Graph(list(map(str, range(300))), lambda: 1 / 0, distances=clustrum.VectorDistances(points))
    scene = build_scene(graph, points[:, 0] > 0)
    scales = scene.positions / (points[scene.nodes] - points.mean(axis=0))
    assert scales.min() > 0
    assert np.allclose(scales, scales[0, 0])


def test_a_large_graph_shows_every_cluster_and_the_lone_hub_and_says_so(rng, monkeypatch):
    monkeypatch.setattr(scenes, "MAX_NODES", 40)
    monkeypatch.setattr(scenes, "MAX_HUBS", 5)
    graph, clustering = planted([100, 50, 10, 1], rng, frequency=np.arange(1, 162))
    assert {99, 149, 159, 160} <= set(build_scene(graph, clustering).nodes)
    texts = [text.get_text() for text in clustrum.draw_map(graph, clustering).axes[0].texts]
    assert any("40 of the 161 nodes are shown" in text for text in texts)


def test_chosen_nodes_get_their_own_labels_and_heavier_edges_are_wider():
    weights = np.array([[0, 9, 1, 1], [9, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]])
    graph = clustrum.Graph(list("abcd"), weights)
    figure = clustrum.draw_map(graph, nodes=[0, 1, 3], labels=["A", None, "C", "D"])
    assert {text.get_text() for text in labels_of(figure)} == {"A", "D"}
    scene = build_scene(graph)
    assert set(scene.nodes[scene.ends[scene.widths.argmax()]]) == {0, 1}


def test_names_stay_text_in_a_figure():
    names = [r"$\frac{$", "</svg><script>x</script>", "a --> b", "bell\x07", "=1+1"]
    graph = clustrum.Graph(names, np.ones((5, 5)))
    figure = clustrum.draw_map(graph, [0] * 5, title=names[0], legend={0: names[0]})
    figure.savefig(svg := io.BytesIO(), format="svg")
    assert not [element for element in ET.fromstring(svg.getvalue()).iter() if element.tag.endswith("script")]
    assert {text.get_text() for text in labels_of(figure)} == {*names, "bell"} - {"bell\x07"}


@pytest.mark.filterwarnings("error")
@settings(max_examples=25)
@given(st.integers(1, 12), st.floats(0, 1), st.integers(1, 12), st.integers(0, 99))
def test_any_small_graph_gets_distinct_places(n, density, groups, seed):
    rng = np.random.default_rng(seed)
    edges = np.triu(rng.random((n, n)) < density, 1)
    scene = build_scene(clustrum.Graph(list(map(str, range(n))), edges + edges.T), rng.integers(groups, size=n))
    assert sorted(scene.nodes) == list(range(n))
    assert np.isfinite(scene.positions).all()
    assert (pdist(scene.positions) > 0.3).all()


def test_characters_that_no_font_has_give_one_line_of_warning(monkeypatch, recwarn):
    said = []
    monkeypatch.setattr(style.log, "warning", said.append)
    figure = clustrum.draw_map(clustrum.Graph(["\U00013000\U00013001", "b"], np.ones((2, 2))))
    with style.one_font_warning():
        figure.savefig(io.BytesIO(), format="png")
    assert len(said) == 1
    assert not recwarn


def test_positions_do_not_depend_on_the_clustering(rng):
    graph, clustering = planted([60, 40, 30], rng)
    places = []
    for labels in (clustering, rng.permutation(clustering.labels)):
        scene = build_scene(clustrum.Graph(graph.nodes, graph.weights), labels)
        places.append(scene.positions[np.argsort(scene.nodes)])
    assert np.array_equal(*places)


def papers(vectors):
    links = kneighbors_graph(vectors, 12)
    return clustrum.Graph(list(map(str, range(len(vectors)))), links + links.T, node_kind="documents")


def test_every_paper_is_drawn_near_its_neighbours_and_a_gap_needs_a_group(rng):
    groups = np.arange(1500) % 5
    noise = rng.normal(size=(1500, 5))
    gaps = []
    for vectors in (noise + 5 * np.eye(5)[groups], noise):
        labels = KMeans(5, n_init=1, random_state=0).fit_predict(vectors)
        scene = build_scene(papers(vectors), labels)
        assert sorted(scene.nodes) == list(range(1500))
        assert trustworthiness(vectors[scene.nodes], scene.positions, n_neighbors=10) > 0.9
        gaps.append(silhouette_score(scene.positions, scene.groups))
    assert gaps[0] > 0.6 > 0.4 > gaps[1]
