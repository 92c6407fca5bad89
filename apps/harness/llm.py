"""One request to a model. The only module that knows litellm."""

import json
import logging
import os
import re
import threading
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Any

from apps.core.errors import Problem
from apps.core.text import one_line, printable
from apps.harness.errors import (
    ContextExceeded,
    FeatureRefused,
    ModelError,
    ModelUnavailable,
    RateLimited,
    UnusableAnswer,
)
from apps.harness.models import LanguageModel
from apps.runs.models import Json

DEFAULT_RETRY_AFTER = 2.0
TOO_LONG = re.compile(r"context[ _](length|window|size)|prompt is too long", re.I)
import_lock = threading.Lock()


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON, if the model got it right


@dataclass(frozen=True)
class Reply:
    text: str
    tool_calls: list[ToolCall]
    tokens: int
    dollars: float = 0  # if the price list that litellm carries has the model


def estimate_tokens(value: object) -> int:
    """On the high side for most tokenizers, which take a digit at a time and about four letters."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return (len(text.encode(errors="replace")) + 2 * sum(map(str.isdigit, text))) // 3


@cache
def imported_litellm() -> Any:
    """Takes seconds and 250 MB, so it waits for the first call."""
    os.environ.update(
        LITELLM_OFFLINE_MODE="true",
        LITELLM_LOCAL_MODEL_COST_MAP="True",  # or it fetches a price list from GitHub
        LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",  # and another file
        LITELLM_MODE="PRODUCTION",  # or it loads any .env file it finds
    )
    import litellm

    litellm.disable_hf_tokenizer_download = True
    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").disabled = True  # it prints to the terminal, prompts included
    return litellm


def load_litellm() -> Any:
    with import_lock:
        return imported_litellm()


def complete(
    model: LanguageModel,
    messages: list[Json],
    *,
    max_tokens: int,
    timeout: float,
    tools: list[Json] | None = None,
    schema: Json | None = None,
) -> Reply:
    litellm = load_litellm()
    try:
        key = model.secret().strip()
    except Problem as problem:
        raise ModelUnavailable(str(problem)) from None
    request = {"messages": messages, "max_tokens": max_tokens, **provider_options(model, key)}
    if tools:
        request["tools"] = tools
    if schema:
        request["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": schema},
        }
    try:
        response = litellm.completion(
            **request, temperature=0, timeout=timeout, max_retries=0, drop_params=True
        )
        return as_reply(response, messages)
    except Exception as error:  # litellm's errors share no base class
        detail = one_line(str(error).replace(key, "[key]") if key else str(error), 1000)
        raise explain(error, detail, model, request) from None


def as_reply(response: Any, messages: list[Json]) -> Reply:
    message = response.choices[0].message
    text = printable(str(message.content or ""))
    calls = [
        ToolCall(
            *(printable(str(part or "")) for part in (call.id, call.function.name, call.function.arguments))
        )
        for call in message.tool_calls or []
    ]
    reported = getattr(getattr(response, "usage", None), "total_tokens", 0)
    tokens = reported or estimate_tokens([messages, text, [call.arguments for call in calls]])
    return Reply(text, calls, tokens, response._hidden_params.get("response_cost") or 0)


def provider_options(model: LanguageModel, key: str) -> Json:
    # litellm's plain `ollama/` route flattens roles and pastes tools into the prompt.
    name = re.sub(r"^ollama/", "ollama_chat/", model.litellm_id)
    options: Json = {"model": name, "api_base": model.api_base or None, "api_key": key or None}
    if name.startswith("ollama_chat/"):
        # Unless it knows the model, litellm asks Ollama about it, and with no timeout.
        free = {"input_cost_per_token": 0, "output_cost_per_token": 0}
        load_litellm().register_model({name: {"litellm_provider": "ollama_chat", "mode": "chat", **free}})
        # Left alone, Ollama drops the start of a long prompt without a word.
        options |= {"num_ctx": model.context_tokens, "extra_body": {"truncate": False}}
        options["reasoning_effort"] = "none"
    elif name.startswith("openai/") and model.api_base and not key:
        options["api_key"] = "none"  # the client insists on one, and would send OPENAI_API_KEY to this server
    return options


def explain(error: Exception, detail: str, model: LanguageModel, request: Json) -> ModelError:
    litellm = load_litellm()
    status = getattr(error, "status_code", None)
    name = f"The model {model}"
    if isinstance(error, litellm.ContextWindowExceededError) or TOO_LONG.search(detail):
        return ContextExceeded(
            f"{name} has too small a context; check its context size in the settings.", detail
        )
    if isinstance(error, litellm.Timeout):
        return ModelUnavailable(
            f"{name} did not reply in time; raise its timeout or use a faster one.", detail
        )
    if status == 429:
        return RateLimited(f"{name} is over its rate limit or quota; try later.", detail, retry_after(error))
    if status in (401, 403) or re.search(r"missing .*(api.?key|credentials)", detail, re.I):
        return ModelUnavailable(f"{name} did not accept the key; check its API key.", detail)
    if "tools" in request and re.search(r"\btool|function.call", detail, re.I):
        return FeatureRefused(f"{name} does not take tools.", detail)
    if "response_format" in request and re.search(r"response.format|schema|grammar", detail, re.I):
        return FeatureRefused(f"{name} does not take a schema.", detail)
    if status == 404 or re.search(r"model \S+ not found", detail):
        return ModelUnavailable(f"{name} is unknown to its server; check its id and address.", detail)
    if "Provider NOT provided" in detail:
        return ModelUnavailable(f"{name} names no known provider; write its id as provider/model.", detail)
    if re.search(r"connection (error|refused|reset)|disconnected|errno|certificate", detail, re.I):
        where = f" at {model.api_base}" if model.api_base else ""
        return ModelUnavailable(f"{name} cannot be reached{where}; start it or check its address.", detail)
    # A request that is rejected may be at fault itself, as when a content filter objects to a message.
    kind = UnusableAnswer if status in (400, 413, 422) else ModelUnavailable
    return kind(f"{name} gave an error ({status}); the run's transcript shows what it said.", detail)


def retry_after(error: Exception) -> float:
    headers = getattr(error, "litellm_response_headers", None) or {}
    given = str(headers.get("retry-after", ""))
    if date := parsedate_tz(given):
        return mktime_tz(date) - time.time()
    return float(given) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", given) else DEFAULT_RETRY_AFTER
