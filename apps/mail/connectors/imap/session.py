"""Connects to an IMAP server over TLS and signs in, or raises a readable error."""

import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import truststore
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from apps.core.text import one_line
from apps.mail.connectors.base import SignInRefused, SourceError, Unreachable
from apps.mail.connectors.imap.account import Account
from apps.mail.connectors.imap.providers import GMAIL, OUTLOOK
from apps.mail.connectors.imap.read_only import ReadOnlyClient

TIMEOUT_SECONDS = 30
# These refusals say nothing of the password.
PASSING = re.compile(r"\[(UNAVAILABLE|INUSE|LIMIT|OVERQUOTA|THROTTLED|SERVERBUG)\]|too many|bandwidth", re.I)
NOT_CONNECTED = "authenticated but not connected"
# Exchange gives no reason for a refusal, and refuses good tokens too while it has an outage.
TOKEN_REFUSALS_TO_PAUSE = 5
# These faults show that the network is up.
ANSWERED = (IMAPClientError, ssl.SSLError, ConnectionResetError, BrokenPipeError)


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)


@contextmanager
def signed_in(account: Account, secret: str | Token, context: ssl.SSLContext) -> Iterator[ReadOnlyClient]:
    try:
        with ReadOnlyClient(
            account.host,
            account.port,
            ssl=account.scheme == "imaps",
            ssl_context=context,
            timeout=TIMEOUT_SECONDS,
        ) as client:
            if account.scheme == "imap":
                start_tls(client, account, context)
            sign_in(client, account, secret)
            yield client
    except (OSError, IMAPClientError) as error:
        stop_if_not_connected(error)
        kind = SourceError if isinstance(error, ANSWERED) else Unreachable
        raise kind(explain(error, account)) from None


def tls_context(ca_file: str | None, *, accepts_any: bool = False) -> ssl.SSLContext:
    if ca_file:
        try:
            return ssl.create_default_context(cafile=ca_file)
        except OSError:
            raise SourceError(
                f"{ca_file} is no readable PEM certificate; check the source's CA file."
            ) from None
    if not accepts_any:
        # Python's own store is empty on some Macs, and lacks what an employer has put in the system's.
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def start_tls(client: ReadOnlyClient, account: Account, context: ssl.SSLContext) -> None:
    if client.has_capability("STARTTLS"):
        client.starttls(context)
    elif not account.is_loopback:
        raise SourceError(
            f"{account.server} offers no encryption, so the password was not sent; use imaps://."
        )


def sign_in(client: ReadOnlyClient, account: Account, secret: str | Token) -> None:
    provider = GMAIL if client.has_capability("X-GM-EXT-1") else account.provider
    password = secret.value if isinstance(secret, Token) else secret
    if provider and provider.app_passwords:
        password = "".join(password.split())
    credentials = account.user + password
    try:
        if isinstance(secret, Token):
            client.oauth2_login(account.user, password)
        elif credentials.isascii() and credentials.isprintable() and " " not in account.user:
            client.login(account.user, password)
        else:
            client.plain_login(account.user, password)  # LOGIN carries plain ASCII only.
    except LoginError as error:
        # A connection lost during the login is reported by imapclient as a refusal too.
        if isinstance(error.__context__, IMAPClientAbortError):
            raise error.__context__ from None
        stop_if_not_connected(error)
        said = one_line(str(error).replace(password, "[secret]").removeprefix("b'").removesuffix("'"), 150)
        refused = f"{account.host} refused the sign-in of {account.user} ({said.rstrip('.')})"
        if PASSING.search(said):
            raise SourceError(f"{refused}; the server is busy or over a limit, so try later.") from None
        kind = "that you signed in as that user" if isinstance(secret, Token) else "the password"
        advice = provider.advice if provider else f"check {kind}"
        if not provider and not isinstance(secret, Token):
            advice += ", which for most providers must be an app password"
        certain_after = TOKEN_REFUSALS_TO_PAUSE if isinstance(secret, Token) else 1
        raise SignInRefused(f"{refused}; {advice}.", certain_after=certain_after) from None


def stop_if_not_connected(error: Exception) -> None:
    """Raises SourceError if the error is Exchange's "authenticated but not connected".

    Exchange says this to any command after a good sign-in. It can pass, so it pauses no schedule.
    """
    if NOT_CONNECTED in str(error).lower():
        raise SourceError(
            f"Microsoft took the sign-in but would not open the mailbox (“User is {NOT_CONNECTED}”); "
            f"if that lasts, {OUTLOOK.advice}."
        ) from None


def explain(error: Exception, account: Account) -> str:
    server = account.server
    match error:
        case ssl.SSLCertVerificationError():
            fault = getattr(error, "verify_message", str(error)).rstrip(".")
            advice = (
                "give its CA file, or let the source accept any certificate"
                if account.is_loopback
                else "check the host or give its CA file"
            )
            return f"The certificate of {server} is not trusted ({fault}); {advice}."
        case ssl.SSLError() if error.reason == "WRONG_VERSION_NUMBER":
            return f"{server} does not speak TLS; check the port, or use imap:// for STARTTLS."
        case socket.gaierror():
            return f"The host {account.host} cannot be found; check its name and your network."
        case TimeoutError():
            return f"{server} did not answer in {TIMEOUT_SECONDS} seconds; check the port and your network."
        case IMAPClientAbortError() | ConnectionResetError() | BrokenPipeError() | ssl.SSLError():
            return f"{server} dropped the connection; try again, and what was fetched will be kept."
        case ConnectionRefusedError() if account.is_loopback and account.provider:
            return f"Nothing answers at {server}; start Proton Bridge."
        case OSError():
            return (
                f"{server} cannot be reached ({error.strerror}); check the host, the port and your network."
            )
    return f"{server} refused a request ({one_line(str(error), 150)}); try again later."
