import pytest


@pytest.fixture
def roberta(tiny_model):
    """It reads 78 tokens."""
    return tiny_model("roberta")


@pytest.fixture
def modernbert(tiny_model):
    """Its first layer attends everywhere, and its second to two tokens on each side."""
    return tiny_model("modernbert")
