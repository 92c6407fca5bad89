"""Turns a provider's error into one of ours, which says what to do about it."""

import re
import time
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from apps.core.text import one_line
from apps.harness.errors import (
    ContextExceeded,
    FeatureRefused,
    ModelError,
    ModelUnavailable,
    RateLimited,
    ServerFault,
    UnusableAnswer,
)
from apps.harness.models import LanguageModel
from apps.runs.models import Json

DEFAULT_RETRY_AFTER = 2.0
TOO_LONG = re.compile(r"context[ _](length|window|size)|prompt is too long", re.I)
NO_CREDIT = re.compile(r"credit balance|insufficient[ _](quota|credit|balance)", re.I)
UNSUPPORTED = re.compile(r"support|requires|unavailable|unrecogni[sz]ed|not (enabled|allowed)", re.I)
RETRY_DELAY = re.compile(r"retryDelay\W{1,8}(\d{1,9}(?:\.\d+)?)s")


def explain(error: Exception, litellm: Any, model: LanguageModel, request: Json, key: str) -> ModelError:
    detail = one_line(str(error).replace(key, "[key]") if key else str(error), 1000)
    status, name = getattr(error, "status_code", None) or 0, f"The model {model}"
    if isinstance(error, litellm.ContextWindowExceededError) or TOO_LONG.search(detail):
        return ContextExceeded(
            f"{name} has too small a context; check its context size in the settings.", detail
        )
    if isinstance(error, litellm.Timeout):
        return ModelUnavailable(
            f"{name} did not reply in time; raise its timeout or use a faster one.", detail
        )
    if status == 402 or NO_CREDIT.search(detail):
        return ModelUnavailable(f"{name} has no credit left; add credit with its provider.", detail)
    if status == 429:
        return RateLimited(f"{name} is over its rate limit or quota; try later.", detail, retry_after(error))
    if status in (401, 403) or re.search(r"missing .*(api.?key|credentials)", detail, re.I):
        return ModelUnavailable(f"{name} did not accept the key; check its API key.", detail)
    is_lasting = 400 <= status < 500 and bool(UNSUPPORTED.search(detail))
    if "tools" in request and re.search(r"\btool|function.?call", detail, re.I):
        fault = "does not take tools" if is_lasting else "failed at a tool call"
        return FeatureRefused(f"{name} {fault}.", detail, is_lasting=is_lasting)
    if "response_format" in request and re.search(r"response.format|schema|grammar", detail, re.I):
        return FeatureRefused(f"{name} does not take a schema.", detail, is_lasting=is_lasting)
    if status == 404 or re.search(r"model \S+ not found", detail):
        return ModelUnavailable(f"{name} is unknown to its server; check its id and address.", detail)
    if "Provider NOT provided" in detail:
        return ModelUnavailable(f"{name} names no known provider; write its id as provider/model.", detail)
    if re.search(r"connection (error|refused|reset)|disconnected|errno|certificate", detail, re.I):
        where = f" at {model.api_base}" if model.api_base else ""
        return ModelUnavailable(f"{name} cannot be reached{where}; start it or check its address.", detail)
    # A request that is rejected may be at fault itself, as when a content filter objects to a message.
    is_rejected = status in (400, 413, 422)
    kind = UnusableAnswer if is_rejected else ServerFault if status >= 500 else ModelUnavailable
    return kind(f"{name} gave an error ({status}); the run's transcript shows what it said.", detail)


def retry_after(error: Exception) -> float:
    """Returns the seconds to wait. Gemini sends no header, and names them late in a long body."""
    headers = getattr(error, "litellm_response_headers", None) or {}
    given = str(headers.get("retry-after", ""))
    if date := parsedate_tz(given):
        return mktime_tz(date) - time.time()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", given):
        return float(given)
    delay = RETRY_DELAY.search(str(error))
    return float(delay[1]) if delay else DEFAULT_RETRY_AFTER
