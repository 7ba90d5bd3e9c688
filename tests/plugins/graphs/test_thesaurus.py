import polars as pl
import pytest

import clustrum
from clustrum_plugins.graphs.cooccurrence import Cooccurrence


@pytest.fixture
def build(tmp_path):
    cells = [["BLE", "bluetooth low energy", "IoT"], ["ble", "survey"], ["IoT", "survey", "Ito, K."]]
    dataset = clustrum.Dataset(documents=pl.DataFrame({"keywords": cells}))

    def with_rules(text, encoding="utf-8", **values):
        (tmp_path / "rules.txt").write_bytes(text.encode(encoding))
        return Cooccurrence(thesaurus=str(tmp_path / "rules.txt"), **values).build(dataset)

    return with_rules


def frequencies(graph):
    return dict(zip(graph.nodes, graph.frequency.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("label\treplace by\nble\tBluetooth Low Energy\nsurvey\t\n", "utf-8"),
        ("Label\tReplace by\r\nsurvey\r\nBLE \t Bluetooth Low Energy", "utf-16"),
        ('label,replace by\n"ble","Bluetooth Low Energy"\n\nsurvey,\n', "utf-8-sig"),
        ("My rules;;\n\nreplace by;label;why\nBluetooth Low Energy;ble;short\n;survey;vague\n", "cp1252"),
        ("survey\nble\tBluetooth Low Energy\nble\tbluetooth low energy\n", "utf-8"),
    ],
)
def test_synonyms_merge_and_stop_terms_go(build, text, encoding):
    graph = build(text, encoding)
    assert frequencies(graph) == {"Bluetooth Low Energy": 2, "IoT": 2, "Ito, K.": 1}
    assert not graph.warnings


def test_a_list_of_stop_terms_needs_only_its_heading(build):
    assert build("label\nsurvey\nIto, K.\n").nodes.to_list() == ["ble", "bluetooth low energy", "IoT"]


def test_rules_come_before_the_thresholds(build):
    assert frequencies(build("label\treplace by\nsurvey\tIoT\n", min_frequency=3)) == {"IoT": 3}


def test_rules_apply_once_and_idle_or_chained_ones_are_listed(build):
    graph = build("label\treplace by\nsurvey\tIoT\niot\tthings\nzigbe\tZigBee\n")
    assert (frequencies(graph)["IoT"], frequencies(graph)["things"]) == (2, 2)
    assert "match no term: 'zigbe'." in graph.warnings[0]
    assert "'IoT'" in graph.warnings[1]


def test_an_edited_file_is_read_again(build):
    assert "survey" not in build("label\treplace by\nsurvey\t\n").nodes
    assert "survey" in build("label\treplace by\niot\t\n").nodes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label\treplace by\nble\tx\niot\ty\nBLE\tz\n", "lines 2 and 4: two rules for 'ble'"),
        ("ble\tx\n\ty\n", "line 2: this rule has a replacement but no label"),
        ("label,replace by\nble,x\nIto, K.,Ito\n", "line 3: too many cells"),
        ("Ito, K.\nRoe, J.\n", "'label' and 'replace by'"),
        ("label\nble\nbluetooth low energy\niot\nsurvey\nito, k.\n", "drops every term"),
    ],
)
def test_an_unclear_file_is_refused(build, text, message):
    with pytest.raises(clustrum.UserError, match=message):
        build(text)


def test_a_missing_file_is_named(toy):
    with pytest.raises(clustrum.UserError, match=r"no such file: nowhere\.txt"):
        Cooccurrence(thesaurus="nowhere.txt").check(toy)
