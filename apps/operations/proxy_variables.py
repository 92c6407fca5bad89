"""The variables that describe a reverse proxy. Settings read them before Django is ready."""

import os
import re
import sys
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NoReturn

ORIGIN = re.compile(r"(https?)://([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(:[0-9]{1,5})?/*")
DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def public_url() -> str:
    """As a browser writes it in `Origin`: in lower case, with no default port and no slash."""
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


def refuse(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(2)
