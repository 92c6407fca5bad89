from apps.mail.connectors.hey.connector import HeyConnector

__all__ = ["HeyConnector"]
