from types import SimpleNamespace

import pytest

from app.tabs.models import _token


@pytest.mark.parametrize(
    ("space", "login", "expected"),
    [
        ("", None, None),
        ("a/b", None, False),
        ("a/b", SimpleNamespace(token="hf_visitor"), "hf_visitor"),
    ],
)
def test_whose_token_is_used(monkeypatch, space, login, expected):
    monkeypatch.setenv("SPACE_ID", space)
    assert _token(login) == expected
