import ipaddress
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from apps.core.errors import UsageProblem

PROVIDER_HOSTS = {
    "gmail.com": "imap.gmail.com",
    "googlemail.com": "imap.gmail.com",
    "icloud.com": "imap.mail.me.com",
    "me.com": "imap.mail.me.com",
    "mac.com": "imap.mail.me.com",
    "fastmail.com": "imap.fastmail.com",
    "fastmail.fm": "imap.fastmail.com",
    "yahoo.com": "imap.mail.yahoo.com",
}
OAUTH_ONLY = {"outlook.com", "hotmail.com", "live.com", "msn.com"}
DEFAULT_PORTS = {"imaps": 993, "imap": 143}


@dataclass(frozen=True)
class Account:
    scheme: str
    user: str
    host: str
    port: int

    @classmethod
    def from_address(cls, address: str) -> "Account":
        domain = address.rpartition("@")[2]
        if domain in OAUTH_ONLY:
            raise UsageProblem(
                "Microsoft allows only OAuth sign-in, which this version lacks; add an export."
            )
        if domain not in PROVIDER_HOSTS:
            raise UsageProblem(f"The IMAP server of {domain} is not known; give imaps://{address}@SERVER.")
        return cls("imaps", address, PROVIDER_HOSTS[domain], 993)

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
        return cls(parts.scheme, unquote(parts.username), parts.hostname, port or DEFAULT_PORTS[parts.scheme])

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
