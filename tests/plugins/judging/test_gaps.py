"""The advice on points without labels."""

import re
import shlex

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.preprocessing import scale

import clustrum

pytestmark = pytest.mark.slow


def advised(folder, data, dataset="points"):
    methods = ["leiden", "kmeans"]
    return clustrum.sweep(data, dataset=dataset, study="compare", clusterer=methods, out=folder, report=False)


@pytest.mark.parametrize("kind", ["rounded", "flat", "distances"])
def test_one_cloud_gets_no_advice(tmp_path, rng, kind):
    cloud = rng.normal(size=(250, 2))
    data = {"rounded": cloud.round(), "flat": cloud * [20, 1], "distances": pairwise_distances(rng.random((250, 4)))}
    found = advised(tmp_path, data[kind], "distances" if kind == "distances" else "points")
    assert found.best is None
    assert "these points show no groups" in found.record.notes[0]


def test_touching_groups_keep_the_default(tmp_path):
    points = scale(load_breast_cancer().data)
    found = advised(tmp_path, points)
    assert "the groups touch" in found.record.notes[0]
    assert np.array_equal(found.best.labels, clustrum.run(points, dataset="points", analyses=[]).labels)
    assert found.tables["leaderboard"].filter(advice="use this")["run"].item() == found.best.folder.name


def test_gaps_overrule_it_and_the_advice_is_a_command_that_runs(call, tmp_path):
    points, labels = make_moons(300, noise=0.05, random_state=0)
    np.savetxt(tmp_path / "two moons.txt", points)
    words = ("dataset=points", "graph.k=12", "experiment=compare", "clusterer=leiden", "report=false", "tracking=none")
    command = re.search("(?m)^clustrum .*", call("two moons.txt", *words, "out=compared"))[0]
    call(*shlex.split(command)[1:], "out=alone", "report=false", "tracking=none")
    assert adjusted_rand_score(labels, clustrum.load(tmp_path / "alone").labels) == 1


def test_groups_within_groups_are_both_named(tmp_path, rng):
    centres = np.array([[far + near, height] for far in (0, 60) for near, height in ((0, 0), (4.5, 0), (2.2, 4))])
    notes = advised(tmp_path, np.repeat(centres, 50, axis=0) + rng.normal(0, 0.8, (300, 2))).record.notes
    assert "Its 6 clusters" in notes[0]
    assert any(note.startswith("Gaps also support other scales: 2 clusters") for note in notes)
