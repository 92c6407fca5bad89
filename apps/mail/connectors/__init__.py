"""Lists the connectors, and picks the one for a source or a typed target."""

from apps.core.errors import UsageProblem
from apps.mail.connectors.apple import AppleMailConnector
from apps.mail.connectors.base import Connector
from apps.mail.connectors.files import FileConnector
from apps.mail.connectors.hey import HeyConnector
from apps.mail.connectors.imap import ImapConnector
from apps.mail.models import Source

# They are offered a target in this order. Anything can be a path, so files come last.
CONNECTORS: list[type[Connector]] = [HeyConnector, AppleMailConnector, ImapConnector, FileConnector]


def connector_for(source: Source) -> Connector:
    return next(connector for connector in CONNECTORS if connector.kind == source.kind)(source)


def recognise(target: str) -> tuple[str, str]:
    """Returns the kind of source that a typed target names, and the target as we store it."""
    for connector in CONNECTORS:
        if stored := connector.recognise(target.strip()):
            return connector.kind, stored
    raise UsageProblem(
        "That is no source; give an email address, imaps://user@host, hey, apple-mail or a path."
    )
