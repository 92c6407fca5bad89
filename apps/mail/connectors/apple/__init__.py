"""Exports the connector for Apple Mail."""

from apps.mail.connectors.apple.connector import AppleMailConnector

__all__ = ["AppleMailConnector"]
