import pytest

from tests import texts


@pytest.fixture
def corpus():
    return texts.with_a_false_hit()
