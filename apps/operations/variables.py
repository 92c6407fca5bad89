"""Parses and validates the environment variables for the public URL, proxies, lease time and database.

Settings read them before Django is ready, so a fault ends the process.
"""

import os
import re
import sys
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any, NoReturn

import environ

ORIGIN = re.compile(r"(https?)://([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(:[0-9]{1,5})?/*")
DATABASE_SCHEMES = ("postgres", "postgresql", "psql", "pgsql", "sqlite")
DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def public_url() -> str:
    """Returns NEXO_MAIL_URL as a browser writes it in `Origin`: lower case, no default port, no slash."""
    if not (given := os.environ.get("NEXO_MAIL_URL", "").strip()):
        return ""
    if not (parts := ORIGIN.fullmatch(given.lower())):
        refuse("NEXO_MAIL_URL is not usable; write it like https://mail.example.com, with no path.")
    scheme, host, port = parts.groups("")
    return f"{scheme}://{host}{'' if port == DEFAULT_PORTS[scheme] else port}"


def trusted_proxies() -> list[IPv4Network | IPv6Network]:
    given = os.environ.get("NEXO_MAIL_PROXY", "").replace(",", " ").split()
    try:
        return [ip_network(address, strict=False) for address in given]
    except ValueError:
        refuse("NEXO_MAIL_PROXY is not usable; give the proxy's IP address or network, such as 127.0.0.1.")


def lease_seconds() -> float:
    given = os.environ.get("NEXO_MAIL_LEASE_SECONDS", "").strip() or "20"
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", given):
        refuse("NEXO_MAIL_LEASE_SECONDS is not usable; give a number of seconds, such as 20.")
    return max(float(given), 2)


def database() -> dict[str, Any] | None:
    given = os.environ.get("DATABASE_URL", "").strip()
    with suppress(ValueError):
        if given.partition("://")[0] in DATABASE_SCHEMES:
            return dict(environ.Env.db_url_config(given))
    if given:
        refuse("DATABASE_URL is not usable; write it like postgres://user:password@host/name.")
    return None


def refuse(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(2)
