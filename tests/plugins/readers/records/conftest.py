from pathlib import Path

import pytest

import clustrum

SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())


@pytest.fixture(params=SAMPLES, ids=lambda path: path.name)
def sample(request):
    """The same three invented records in each format."""
    return request.param


@pytest.fixture
def samples():
    return {path.name: path for path in SAMPLES}


@pytest.fixture
def read(tmp_path):
    """Load paths, or texts or bytes that are first written to files whose extension says nothing."""

    def load(*contents, **values):
        files = []
        for number, content in enumerate(contents):
            if not isinstance(content, Path):
                path = tmp_path / f"file{number}.dat"
                path.write_bytes(content.encode() if isinstance(content, str) else content)
                content = path
            files.append(content)
        return clustrum.create("dataset", "records", files=files, **values).load()

    return load
