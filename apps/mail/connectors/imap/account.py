"""Works out an IMAP account's user, host and port from a URL or an email address."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from apps.core.errors import UsageProblem
from apps.mail.connectors.imap.providers import PROVIDERS, Provider, provider_at, provider_of

DEFAULT_PORTS = {"imaps": 993, "imap": 143}


@dataclass(frozen=True)
class Account:
    scheme: str
    user: str
    host: str
    port: int

    @classmethod
    def from_address(cls, address: str, provider: Provider | None = None) -> "Account":
        if not (provider := provider or provider_of(address)):
            raise UsageProblem(
                f"The IMAP server of {address.rpartition('@')[2]} is not known; "
                f"give imaps://{address}@SERVER, or with `source add` a --provider: {', '.join(PROVIDERS)}."
            )
        return cls(provider.scheme, address, provider.host, provider.port)

    @classmethod
    def from_url(cls, url: str) -> "Account":
        malformed = UsageProblem("Write an IMAP source as imaps://user@host:port, or imap:// for STARTTLS.")
        try:
            parts = urlsplit(url)
            port = parts.port
            (parts.hostname or "").encode("idna")
        except ValueError:
            raise malformed from None
        if parts.password is not None:
            raise UsageProblem("Leave the password out of the address, where it would be stored unencrypted.")
        if parts.scheme not in DEFAULT_PORTS or not parts.username or not parts.hostname:
            raise malformed
        if parts.path.strip("/") or parts.query:
            raise malformed
        user = unquote(parts.username).strip()
        user = user.lower() if "@" in user else user  # A login name may depend on its capitals.
        return cls(parts.scheme, user, parts.hostname, port or DEFAULT_PORTS[parts.scheme])

    @property
    def provider(self) -> Provider | None:
        return provider_at(self.host, self.port)

    @property
    def server(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{quote(self.user, safe='@+')}@{self.server}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"
