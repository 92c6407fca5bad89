"""Signs in to Microsoft with OAuth, since it takes no passwords.

The source's secret is msal's token cache, with its refresh token.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from apps.core.errors import UsageProblem
from apps.core.text import one_line
from apps.mail.connectors.base import Dialogue, SignInRefused, SourceError, Unreachable
from apps.mail.connectors.imap.account import Account
from apps.mail.models import Source

SCOPES = ["https://outlook.office.com/IMAP.AccessAsUser.All"]  # The offline_access scope is added by msal.
CLIENT_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
TIMEOUT_SECONDS = 30
BROWSER_SECONDS = 600
BROWSER_ADVICE = "use `nexo-mail source add` or `source login` with `--sign-in browser`"
NEEDS_THE_READER = ("invalid_grant", "interaction_required", "invalid_client", "unauthorized_client")


class SignInPending(SourceError):
    pass


def validate(options: dict[str, Any]) -> None:
    if not CLIENT_ID.fullmatch(options.get("client_id", "")):
        raise UsageProblem(
            "Microsoft needs the client id of an app that you register, such as "
            "00001111-aaaa-2222-bbbb-3333cccc4444; docs/providers/outlook.md has the steps."
        )


def sign_in_advice(source: Source) -> str:
    return f"sign in with `nexo-mail source login {source.name_as_typed}`"


@contextmanager
def application(source: Source, stored_tokens: str) -> Iterator[Any]:
    import msal  # It is slow to load, and most readers never need it.

    cache = msal.SerializableTokenCache()
    tenant = source.options.get("tenant", "common")
    try:
        cache.deserialize(stored_tokens)
        yield msal.PublicClientApplication(
            source.options["client_id"],
            authority=tenant if "://" in tenant else f"https://login.microsoftonline.com/{tenant}",
            instance_discovery=False,
            token_cache=cache,
            timeout=TIMEOUT_SECONDS,
        )
    except OSError:
        raise Unreachable("Microsoft's sign-in service cannot be reached; check your network.") from None
    except (ValueError, RuntimeError, msal.exceptions.MsalError):
        raise SourceError(
            f"Microsoft gave no usable answer for the tenant {tenant}; check it, or try later."
        ) from None
    if cache.has_state_changed:
        source.set_secret(cache.serialize())


def sign_in(source: Source, reader: Dialogue) -> None:
    if source.options.get("sign_in") == "browser":
        sign_in_with_browser(source, reader)
        return
    flow = begin_sign_in(source)
    reader.tell(f"Open {flow['verification_uri']} and enter the code {flow['user_code']}. Waiting…")
    reader.tell(f"If your organisation blocks such codes, press Ctrl-C and {BROWSER_ADVICE}.")
    finish_sign_in(source, flow, wait=True)


def sign_in_with_browser(source: Source, reader: Dialogue) -> None:
    """Signs in through a browser on this machine.

    Microsoft sends the browser back to http://localhost, where msal listens for that one answer.
    """
    from msal.oauth2cli.oauth2 import BrowserInteractionTimeoutError

    reader.tell("Sign in to Microsoft in the browser that opens. Waiting…")
    with application(source, "") as app:
        try:
            result = app.acquire_token_interactive(
                SCOPES,
                login_hint=Account.from_url(source.target).user,
                timeout=BROWSER_SECONDS,
                auth_uri_callback=lambda address: reader.tell(f"On this machine, open {address}"),
            )
        except BrowserInteractionTimeoutError:
            result = {"error": f"no answer came in {BROWSER_SECONDS} seconds"}
        if "access_token" not in result:
            raise SourceError(
                f"The sign-in was not completed ({complaint(result)}); check that the app has the "
                "redirect address http://localhost, and start it again."
            )
    source.secret_variable = ""


def begin_sign_in(source: Source) -> dict[str, Any]:
    with application(source, "") as app:
        flow: dict[str, Any] = app.initiate_device_flow(SCOPES)
    if "user_code" not in flow:
        raise SourceError(
            f"Microsoft would not start a sign-in ({complaint(flow)}); check the client id and tenant."
        )
    return flow


def finish_sign_in(source: Source, flow: dict[str, Any], *, wait: bool) -> None:
    with application(source, "") as app:
        result = app.acquire_token_by_device_flow(
            flow, **({} if wait else {"exit_condition": lambda flow: True})
        )
        if result.get("error") == "authorization_pending" and not wait:
            raise SignInPending("Microsoft has not seen the code yet; enter it there first.")
        if "access_token" not in result:
            raise SourceError(
                f"The sign-in was not completed ({complaint(result)}); start it again, "
                f"or if codes are blocked, {BROWSER_ADVICE}."
            )
    source.secret_variable = ""


def access_token(source: Source) -> str:
    """Returns an access token, refreshed if it has expired.

    Microsoft then replaces the refresh token too, so that is stored.
    """
    before = source.encrypted_secret
    with application(source, source.secret()) as app:
        account = next(iter(app.get_accounts()), None)
        result = app.acquire_token_silent_with_error(SCOPES, account)
    if source.encrypted_secret != before:
        stored = Source.objects.filter(pk=source.pk, encrypted_secret=before)
        stored.update(encrypted_secret=source.encrypted_secret)
    if result and "access_token" in result:
        return str(result["access_token"])
    if not result or result.get("error") in NEEDS_THE_READER:
        raise SignInRefused(f"The Microsoft sign-in has expired or was revoked; {sign_in_advice(source)}.")
    raise SourceError(f"Microsoft could not renew the sign-in ({complaint(result)}); try again later.")


def complaint(result: dict[str, Any]) -> str:
    """Returns Microsoft's error text, without the trace ids that follow it."""
    said = str(result.get("error_description") or result.get("error"))
    return one_line(re.split(r"[\r\n]|Trace ID", said)[0], 200).rstrip(".")
