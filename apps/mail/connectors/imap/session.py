"""Connects, secures and signs in, and says in a sentence why it could not."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from apps.core.text import one_line
from apps.mail.connectors.base import SourceError
from apps.mail.connectors.imap.account import Account
from apps.mail.connectors.imap.gate import ReadOnlyClient

TIMEOUT_SECONDS = 30


@contextmanager
def signed_in(account: Account, password: str, ca_file: str | None) -> Iterator[ReadOnlyClient]:
    context = tls_context(account, ca_file)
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
            sign_in(client, account, password)
            yield client
    except (OSError, IMAPClientError) as error:
        raise SourceError(explain(error, account)) from None


def tls_context(account: Account, ca_file: str | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError:
        raise SourceError(f"{ca_file} is no readable PEM certificate; check the source's CA file.") from None
    if account.scheme == "imap" and account.is_loopback and not ca_file:
        # Clear text is allowed here, so a local bridge's own certificate cannot be worse.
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


def sign_in(client: ReadOnlyClient, account: Account, password: str) -> None:
    credentials = account.user + password
    try:
        if credentials.isascii() and credentials.isprintable() and " " not in account.user:
            client.login(account.user, password)
        else:
            client.plain_login(account.user, password)  # LOGIN carries plain ASCII only
    except LoginError as error:
        # imapclient reports a connection lost during the login as a refusal too.
        if isinstance(error.__context__, IMAPClientAbortError):
            raise error.__context__ from None
        said = one_line(str(error).replace(password, "[password]").removeprefix("b'").removesuffix("'"), 150)
        raise SourceError(
            f"{account.host} refused the sign-in of {account.user} ({said.rstrip('.')}); "
            "check the password, which for most providers must be an app password."
        ) from None


def explain(error: Exception, account: Account) -> str:
    server = account.server
    match error:
        case ssl.SSLCertVerificationError():
            fault = error.verify_message.rstrip(".")
            return (
                f"The certificate of {server} is not trusted ({fault}); check the host or give its CA file."
            )
        case ssl.SSLError() if error.reason == "WRONG_VERSION_NUMBER":
            return f"{server} does not speak TLS; check the port, or use imap:// for STARTTLS."
        case socket.gaierror():
            return f"The host {account.host} cannot be found; check its name and your network."
        case TimeoutError():
            return f"{server} did not answer in {TIMEOUT_SECONDS} seconds; check the port and your network."
        case IMAPClientAbortError() | ConnectionResetError() | BrokenPipeError() | ssl.SSLError():
            return f"{server} dropped the connection; try again, and what was fetched will be kept."
        case OSError():
            return (
                f"{server} cannot be reached ({error.strerror}); check the host, the port and your network."
            )
    return f"{server} refused a request ({one_line(str(error), 150)}); try again later."
