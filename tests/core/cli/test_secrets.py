"""No part of a URI's credentials is printed."""

import pytest

from clustrum.base import secrets as environment
from clustrum.base.secrets import conceal
from clustrum.store.mlflow.store import Tracking

SECRET_URIS = [
    "http://127.0.0.1:9/?access_token=SECRET",
    "http://127.0.0.1:9/x?a=1&api-key=SECRET&X-Amz-Signature=SECRET",
    "http://me:SECRET/SECRET@127.0.0.1:9",
    "https://me:12/SECRET#SECRET@SECRET?SECRET@127.0.0.1:9/",
    "https://SECRET@127.0.0.1:9",
]
ODD_URIS = ["http://127.0.0.1:9?unheard_of=SECRET", "http://me:SECRET SECRET@127.0.0.1:9"]


@pytest.fixture(autouse=True)
def nothing_confided(monkeypatch):
    monkeypatch.setattr(environment, "_drawn", {})


@pytest.mark.parametrize("uri", SECRET_URIS + ODD_URIS)
def test_a_stores_address_is_shown_without_credentials(call, uri):
    for printed in (call("ui", f"tracking.uri={uri}"), call(f"tracking.uri={uri}", "--cfg", "all")):
        assert "127.0.0.1:9" in printed
        assert "SECRET" not in printed


@pytest.mark.parametrize("uri", SECRET_URIS)
def test_a_uri_in_the_wrong_place_is_not_echoed(call, uri):
    for mistake in (("sync", uri), ("ui", f"--uri={uri}"), (uri, "tracking=none")):
        assert "SECRET" not in call(*mistake, fails=True)


@pytest.mark.slow
def test_mlflows_own_complaint_about_a_store_is_concealed(cli):
    assert "SECRET" not in (printed := cli("ui", "tracking.uri=odd://me:SECRET/x@127.0.0.1:9", fails=True).stderr)
    assert "odd://127.0.0.1:9" in printed


def test_a_pasted_password_is_escaped_once():
    for password in ("a/b@c", "a%2Fb%40c"):
        assert (
            Tracking.resolve(f"postgresql://me:{password}@127.0.0.1/db").uri == "postgresql://me:a%2Fb%40c@127.0.0.1/db"
        )


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/@someone?keyword=x&author=y",
        "http://example.org:80/a?mailto=me@example.org",
        "https://example.org:80/a, by me@example.org",
        "sqlite:////data/a:b@c/mlflow.db",
    ],
)
def test_other_text_is_left_alone(text):
    assert conceal(text) == text
