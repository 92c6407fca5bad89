"""Lists an Ollama server's models, and tells where any model, local or hosted, sends the mail."""

import json
import re
from http.client import HTTPException
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from apps.core.errors import Problem
from apps.harness.models import LanguageModel

USUAL_ADDRESS = "http://127.0.0.1:11434"
LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


def offered_by(address: str) -> dict[str, bool]:
    """Returns an Ollama server's models by name, and whether each really runs in Ollama's cloud."""
    try:
        with build_opener(ProxyHandler({})).open(f"{address.rstrip('/')}/api/tags", timeout=5) as response:
            models = json.loads(response.read(5_000_000))["models"] or []
        return {str(model["name"]): bool(model.get("remote_host")) for model in models}
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        raise Problem(f"No Ollama answers at {address}; start it, or check the address.") from None


def destination(model: LanguageModel) -> str | None:
    """Returns where the text of the reader's mail goes, or None if it stays on this machine."""
    if model.is_on_ollama and model.litellm_id.endswith((":cloud", "-cloud")):
        return "Ollama's cloud"
    host = urlsplit(model.api_base or USUAL_ADDRESS * model.is_on_ollama).hostname
    if not host:
        return model.litellm_id.partition("/")[0]
    return None if LOOPBACK.fullmatch(host) else host
