"""Makes one request to a model through litellm, with no retries, and estimates token counts."""

import json
import logging
import os
import re
import threading
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from apps.core.errors import Problem
from apps.core.text import printable
from apps.harness.errors import ContextExceeded, ModelUnavailable
from apps.harness.models import LanguageModel
from apps.harness.provider_errors import explain
from apps.runs.models import Json

# After a tool call, providers refuse the next turn unless it hands these back unchanged.
REASONING_FIELDS = ("reasoning_content", "reasoning_details", "thinking_blocks", "reasoning_items")
MOST_CHARACTERS_A_TOKEN = 5.5  # English prose has about 4.5, and mail fewer.
import_lock = threading.Lock()


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # This is JSON, if the model got it right.


@dataclass(frozen=True)
class Reply:
    text: str
    tool_calls: list[ToolCall]
    tokens: int
    dollars: float = 0  # It is 0 unless litellm's price list has the model.
    reasoning: Json = field(default_factory=dict)
    hit_limit: bool = False
    prompt_tokens: int = 0


def estimate_tokens(value: object) -> int:
    """Estimates the tokens in a text or JSON value.

    It is on the high side for most tokenizers, which take a digit at a time and about four letters.
    """
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return (len(text.encode(errors="replace")) + 2 * sum(map(str.isdigit, text))) // 3


@cache
def imported_litellm() -> Any:
    """Imports litellm. That takes seconds and 250 MB, so it waits for the first call."""
    os.environ.update(
        LITELLM_OFFLINE_MODE="true",
        LITELLM_LOCAL_MODEL_COST_MAP="True",  # Otherwise it fetches a price list from GitHub.
        LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",  # Otherwise it fetches another file.
        LITELLM_MODE="PRODUCTION",  # Otherwise it loads any .env file that it finds.
    )
    import litellm

    litellm.disable_hf_tokenizer_download = True
    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").disabled = True  # It prints to the terminal, prompts included.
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
    request = {"messages": for_cache(messages, model), "max_tokens": max_tokens}
    request |= provider_options(model, key)
    if tools:
        request["tools"] = (
            not_strict(tools) if re.search(r"openai/|^azure/|^gpt-", model.litellm_id) else tools
        )
    if schema:
        request["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": schema},
        }
    try:
        response = litellm.completion(
            **request, temperature=0, timeout=timeout, max_retries=0, drop_params=True
        )
        reply = as_reply(response, messages)
    except Exception as error:  # The errors of litellm share no base class.
        raise explain(error, litellm, model, request, key) from None
    # Some servers cut a long prompt and answer all the same. Only their count of its tokens shows it.
    characters = sum(len(" ".join(message["content"].split())) for message in messages)
    if 0 < reply.prompt_tokens < characters / MOST_CHARACTERS_A_TOKEN:
        raise ContextExceeded(
            f"The server of {model} read only {reply.prompt_tokens} tokens of the prompt; "
            "raise its context size there, or lower it in the settings."
        )
    return reply


def for_cache(messages: list[Json], model: LanguageModel) -> list[Json]:
    """Marks the instructions for Claude, which caches a prompt only when it is asked to."""
    if "claude" not in model.litellm_id.lower() or messages[0]["role"] != "system":
        return messages
    block = {"type": "text", "text": messages[0]["content"], "cache_control": {"type": "ephemeral"}}
    return [{"role": "system", "content": [block]}, *messages[1:]]


def not_strict(tools: list[Json]) -> list[Json]:
    """Keeps OpenAI's Responses route from making every optional field a required one."""
    return [tool | {"function": tool["function"] | {"strict": False}} for tool in tools]


def is_known_to_reason(model: LanguageModel) -> bool:
    """Tells whether litellm's list says that a hosted model reasons. Ollama's are told not to."""
    prices = load_litellm().model_cost
    listed = prices.get(model.litellm_id) or prices.get(model.litellm_id.partition("/")[2], {})
    return bool(listed.get("supports_reasoning")) and not model.is_on_ollama


def as_reply(response: Any, messages: list[Json]) -> Reply:
    message = response.choices[0].message
    text = printable(str(message.content or ""))
    calls = [
        ToolCall(
            *(printable(str(part or "")) for part in (call.id, call.function.name, call.function.arguments))
        )
        for call in message.tool_calls or []
    ]
    usage = getattr(response, "usage", None)
    tokens = getattr(usage, "total_tokens", 0)
    fields = {**(getattr(message, "provider_specific_fields", None) or {}), **dict(message)}
    return Reply(
        text,
        calls,
        tokens or estimate_tokens([messages, text, [call.arguments for call in calls]]),
        response._hidden_params.get("response_cost") or 0,
        reasoning={name: fields[name] for name in REASONING_FIELDS if calls and fields.get(name)},
        hit_limit=response.choices[0].finish_reason == "length",
        prompt_tokens=getattr(usage, "prompt_tokens", 0) or 0,
    )


def provider_options(model: LanguageModel, key: str) -> Json:
    # The plain `ollama/` route of litellm flattens roles and pastes tools into the prompt.
    name = re.sub(r"^ollama/", "ollama_chat/", model.litellm_id)
    options: Json = {"model": name, "api_base": model.api_base or None, "api_key": key or None}
    if model.is_on_ollama:
        # Unless it knows the model, litellm asks Ollama about it, and with no timeout.
        free = {"input_cost_per_token": 0, "output_cost_per_token": 0}
        load_litellm().register_model({name: {"litellm_provider": "ollama_chat", "mode": "chat", **free}})
        # Left alone, Ollama drops the start of a long prompt without a word.
        options |= {"num_ctx": model.context_tokens, "extra_body": {"truncate": False}}
        # The gpt-oss models cannot stop reasoning, and Ollama refuses to be told that they should.
        options["reasoning_effort"] = "low" if "gpt-oss" in name else "none"
    elif name.startswith("openai/") and model.api_base and not key:
        # The client insists on one, and would send OPENAI_API_KEY to this server.
        options["api_key"] = "none"
    return options
