"""Tests the calls to a real Ollama. Its model, SmolLM2, is too small to judge mail."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from apps.harness import llm
from apps.harness.errors import ContextExceeded, ModelUnavailable
from apps.harness.models import LanguageModel
from apps.triage.models import Judgment
from tests.support.waiting import free_port, is_listening, wait_for

pytestmark = pytest.mark.slow

WEIGHTS = Path(__file__).parents[2] / ".cache" / "smollm2"


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    if not shutil.which("ollama"):
        pytest.skip("Ollama is not installed")
    if not WEIGHTS.is_dir():
        pytest.skip("SmolLM2 is not in .cache/smollm2; .ci/run shows how to fetch it")
    home, port = tmp_path_factory.mktemp("ollama"), free_port()
    variables = {
        "HOME": home,
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": home / "models",
        "OLLAMA_NO_CLOUD": "1",
    }
    quietly = {"env": os.environ | variables, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["ollama", "serve"], **quietly) as server:
        try:
            wait_for(lambda: is_listening(port))
            (home / "Modelfile").write_text(f"FROM {WEIGHTS}\n")
            subprocess.run(["ollama", "create", "smol", "-f", home / "Modelfile"], check=True, **quietly)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
    shutil.rmtree(home)


def test_it_is_set_aside_by_its_trial_and_judges_once_the_reader_overrules_that(ollama, cli, inbox):
    added = cli("model", "add", "smol", "ollama_chat/smol", "--api-base", ollama)
    assert (added.status, "It is set aside" in added.out) == (0, True), added.out + added.err
    inbox.add("Keys", "Could you leave the keys with the porter?")
    arguments = ("triage", inbox.path, "--now", "2026-03-12T09:00", "--format", "json")
    assert cli(*arguments).json["run"]["model_calls"] == 0

    cli("model", "trust", "smol")
    outcome = cli(*arguments)
    assert outcome.status in (0, 3), outcome.err  # So small a model may fail at narration.
    assert [message["decided_by"] for message in outcome.json["messages"]] == ["model"]
    assert Judgment.objects.filter(model="ollama_chat/smol").exclude(version="").exists()
    assert outcome.json["run"]["tokens"] > 0


def test_ollama_refuses_a_long_prompt_and_does_not_cut_it(ollama):
    model = LanguageModel(alias="smol", litellm_id="ollama/smol", api_base=ollama, context_tokens=512)
    with pytest.raises(ContextExceeded):
        llm.complete(model, [{"role": "user", "content": "one two three " * 400}], max_tokens=5, timeout=120)


def test_a_model_that_was_never_pulled_is_named(ollama):
    model = LanguageModel(alias="absent", litellm_id="ollama_chat/absent", api_base=ollama)
    with pytest.raises(ModelUnavailable, match="absent is unknown to its server"):
        llm.complete(model, [{"role": "user", "content": "Hello"}], max_tokens=5, timeout=30)
