"""Exports the connector for IMAP."""

from apps.mail.connectors.imap.connector import ImapConnector

__all__ = ["ImapConnector"]
