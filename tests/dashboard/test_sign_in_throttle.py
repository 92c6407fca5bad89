"""Tests that guessing passwords is throttled."""

import pytest

from apps.operations.sign_in import sign_in_link

pytestmark = pytest.mark.slow


def test_guessing_passwords_is_throttled_but_the_link_still_works(database, client):
    tries = [
        client.post("/login/", {"username": "reader", "password": "guess"}).status_code for _ in range(6)
    ]
    assert tries == [200] * 5 + [429]
    assert client.post("/admin/login/").url == "/login/"
    assert client.get(sign_in_link("")).status_code == 302
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
