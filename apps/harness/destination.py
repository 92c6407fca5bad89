"""Tells whether a model runs on this machine, or else which host gets the text of the mail."""

import re
from urllib.parse import urlsplit

from apps.harness.models import LanguageModel
from apps.harness.ollama import USUAL_ADDRESS

LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


def destination(model: LanguageModel) -> str | None:
    """Returns where the text of the reader's mail goes, or None if it stays on this machine."""
    if model.is_on_ollama and model.litellm_id.endswith((":cloud", "-cloud")):
        return "Ollama's cloud"
    host = urlsplit(model.api_base or USUAL_ADDRESS * model.is_on_ollama).hostname
    if not host:
        return model.litellm_id.partition("/")[0]
    return None if LOOPBACK.fullmatch(host) else host
