"""Lists the models that an Ollama server offers."""

import json
from http.client import HTTPException
from urllib.request import ProxyHandler, build_opener

from apps.core.errors import Problem

USUAL_ADDRESS = "http://127.0.0.1:11434"


def offered_by(address: str) -> dict[str, bool]:
    """Returns an Ollama server's models by name, and whether each really runs in Ollama's cloud."""
    try:
        with build_opener(ProxyHandler({})).open(f"{address.rstrip('/')}/api/tags", timeout=5) as response:
            models = json.loads(response.read(5_000_000))["models"] or []
        return {str(model["name"]): bool(model.get("remote_host")) for model in models}
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        raise Problem(f"No Ollama answers at {address}; start it, or check the address.") from None
