"""Lists the well-known mail providers, with their IMAP servers and sign-in advice."""

import re
from dataclasses import dataclass

COUNTRY = r"(com|[a-z]{2}|com?\.[a-z]{2})"


@dataclass(frozen=True)
class Provider:
    name: str
    domains: str  # This is a regular expression.
    host: str
    advice: str  # It says what to do when a sign-in is refused.
    port: int = 993
    scheme: str = "imaps"
    app_passwords: bool = True  # They are shown in groups, and pasted with the spaces between them.


GMAIL = Provider(
    "gmail",
    r"(gmail|googlemail)\.com",
    "imap.gmail.com",
    "Gmail needs an app password, from myaccount.google.com/apppasswords",
)
ICLOUD = Provider(
    "icloud",
    r"(icloud|me|mac)\.com",
    "imap.mail.me.com",
    "iCloud needs an app-specific password, from account.apple.com",
)
OUTLOOK = Provider(
    "outlook",
    rf"(outlook|hotmail|live|msn)\.{COUNTRY}|[\w-]+\.onmicrosoft\.com",
    "outlook.office365.com",
    "check that IMAP is turned on for the mailbox, that this is its own address and no alias, "
    "and that you signed in with that account",
)
PROVIDERS = {
    provider.name: provider
    for provider in (
        GMAIL,
        ICLOUD,
        OUTLOOK,
        Provider(
            "fastmail",
            rf"fastmail\.({COUNTRY}|net|org)",
            "imap.fastmail.com",
            "Fastmail needs an app password with IMAP access, and a plan that has IMAP",
        ),
        Provider(
            "yahoo",
            rf"yahoo\.(?!co\.jp){COUNTRY}|(ymail|rocketmail)\.com",
            "imap.mail.yahoo.com",
            "Yahoo needs an app password, from its account security page",
        ),
        Provider(
            "proton",
            r"(proton|pm)\.me|protonmail\.(com|ch)",
            "127.0.0.1",
            "use the password that Proton Bridge shows, not the account's",
            port=1143,
            scheme="imap",
            app_passwords=False,
        ),
    )
}


def provider_of(address: str) -> Provider | None:
    domain = address.rpartition("@")[2]
    return next((provider for provider in PROVIDERS.values() if re.fullmatch(provider.domains, domain)), None)


def provider_at(host: str, port: int) -> Provider | None:
    return next((p for p in PROVIDERS.values() if (p.host, p.port) == (host, port)), None)
