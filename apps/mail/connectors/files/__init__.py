"""Exports the connector for mail files."""

from apps.mail.connectors.files.connector import FileConnector

__all__ = ["FileConnector"]
