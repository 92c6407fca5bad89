"""Exports the connector for HEY."""

from apps.mail.connectors.hey.connector import HeyConnector

__all__ = ["HeyConnector"]
