"""Picks the environment variables to copy into a service, which inherits none from the shell."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from django.apps import apps
from django.conf import settings

from apps.core.errors import UsageProblem
from apps.core.secrets import SecretHolder
from apps.harness.agent import AGENTS
from apps.harness.llm import load_litellm
from apps.harness.models import LanguageModel
from apps.harness.sandboxes.container import ENGINES
from apps.harness.selection import chosen_name, model_named
from apps.mail.connectors.apple import server as apple_mail
from apps.mail.connectors.hey import program as hey

PROGRAMS = (hey.PROGRAM, apple_mail.PROGRAM, *ENGINES)
PREFIXES = ("NEXO_MAIL_", "APPLE_MAIL_", "HEY_")
# TZ is left out: Django sets it, and it would keep a laptop in the zone that it was installed in.
NAMES = {
    *("DATABASE_URL", "REDIS_URL", "LANG", "LC_ALL", "DOCKER_HOST", "CONTAINER_HOST"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
    *("SSL_CERT_DIR", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"),
    *("ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
}
# litellm names a provider's variables after it, except for these.
OTHER_PREFIXES = {"bedrock": ("AWS_",), "gemini": ("GOOGLE_",), "vertex": ("GOOGLE_",)}


def variables_to_copy(asked_for: Iterable[str]) -> dict[str, str]:
    if missing := next((name for name in asked_for if name not in os.environ), None):
        raise UsageProblem(
            f"The variable {missing.partition('=')[0]} is not set; export it, and give --env its name alone."
        )
    names, prefixes = {*asked_for, *secret_variables()}, (*PREFIXES, *provider_prefixes())
    variables = {
        name: value
        for name, value in sorted(os.environ.items())
        if name in names or name.upper() in NAMES or name.startswith(prefixes)
    }
    return variables | {"NEXO_MAIL_HOME": str(settings.DATA_FOLDER), "PATH": absolute_path()}


def secret_variables() -> set[str]:
    """Returns the names of the variables that hold secrets of sources, models and notification targets."""
    holders = (model for model in apps.get_models() if issubclass(model, SecretHolder))
    return {row.secret_variable for model in holders for row in model._default_manager.all()} - {""}


def provider_prefixes() -> set[str]:
    """Returns the prefixes of the model providers' variables.

    It covers only the models that are set up, so that no other key is copied to disk.
    """
    in_use = map(model_named, filter(None, map(chosen_name, AGENTS)))
    prefixes = set()
    for model in (*LanguageModel.objects.all(), *in_use):
        # The provider ollama_chat reads OLLAMA_API_BASE.
        provider = provider_of(model.litellm_id).partition("_")[0]
        prefixes |= {provider.upper(), *OTHER_PREFIXES.get(provider, ())}
    return prefixes - {""}


def provider_of(litellm_id: str) -> str:
    if "/" in litellm_id:
        return litellm_id.partition("/")[0]
    return str(load_litellm().model_cost.get(litellm_id, {}).get("litellm_provider", ""))


def programs() -> dict[str, Path]:
    return {name: Path(found).absolute() for name in PROGRAMS if (found := shutil.which(name))}


def absolute_path() -> str:
    """Returns PATH for the service, with absolute folders only.

    It keeps them all, in order: a program may be a version manager's shim, or run others itself.
    """
    folders = (Path(folder) for folder in os.get_exec_path())
    needed = {program.parent for program in programs().values()}
    kept = (folder.absolute() for folder in folders if folder.is_absolute() or folder.absolute() in needed)
    return os.pathsep.join(dict.fromkeys(map(str, kept)))
