import pytest

from apps.operations.reader import sign_in_link


@pytest.fixture
def reader(database, client):
    client.get(sign_in_link(""))
    return client
