"""Defines the fixture that runs a triage and reads a page."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.mail import ME


@pytest.fixture
def look(reader, cli, inbox):
    """Triages, then gives the texts that a selector finds on a page."""

    def texts(selector, path="/"):
        cli("triage", inbox.path, "--me", ME)
        return [node.text().strip() for node in LexborHTMLParser(reader.get(path).text).css(selector)]

    return texts
