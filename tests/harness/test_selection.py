"""Tests which model and key an agent gets."""

from apps.harness.models import AgentModel, LanguageModel
from apps.harness.selection import chosen_name, model_named


def test_there_is_no_default_model_until_the_first_is_added(cli):
    assert chosen_name() is None
    cli("model", "add", "local", "ollama_chat/small", "--api-base", "http://127.0.0.1:11434", "--try-later")
    cli("model", "add", "big", "openai/large", "--try-later")
    assert chosen_name() == "local"
    assert [line.split() for line in cli("model", "list").out.splitlines()] == [
        ["local", "ollama_chat/small", "http://127.0.0.1:11434", "default"],
        ["big", "openai/large"],
    ]
    assert cli("model", "add", "big", "openai/other").status == 2


def test_the_flag_wins_then_the_variable_then_the_agents_own_model(database, monkeypatch):
    _, own, _ = (
        LanguageModel.objects.create(alias=name, litellm_id=f"openai/{name}")
        for name in ("default", "own", "flag")
    )
    AgentModel.objects.create(agent="synthesis", model=own)
    assert (chosen_name("source"), chosen_name("synthesis")) == ("default", "own")
    monkeypatch.setenv("NEXO_MAIL_MODEL", "openai/variable")
    assert (chosen_name("synthesis"), chosen_name("synthesis", "flag")) == ("openai/variable", "flag")


def test_a_key_given_for_one_model_is_not_used_for_another(database, monkeypatch):
    monkeypatch.setenv("NEXO_MAIL_MODEL", "openai/one")
    monkeypatch.setenv("NEXO_MAIL_API_KEY", "key")
    assert (model_named("openai/one").secret(), model_named("mistral/two").secret()) == ("key", "")
