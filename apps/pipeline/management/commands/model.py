"""Implements `nexo-mail model`, which adds, lists, tries, trusts and removes language models."""

import sys
from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand, save_valid
from apps.core.errors import UsageProblem
from apps.harness.models import LanguageModel
from apps.harness.selection import chosen_name, model_named
from apps.pipeline.starting import start_trial
from apps.runs import inline
from apps.triage.trust import standing
from apps.triage.trust.report import TrustReport

ABOUT_ONE = {
    "try": "Hold its trial on sample mail again.",
    "trust": "Use it whatever its trial and the checks say.",
    "remove": "Remove it, and restore the built-in verdicts.",
}


class Command(NexoCommand):
    help = "Add, list, try, trust or remove models."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="Add a model and try it. The first one is the default.")
        add.add_argument("alias", metavar="ALIAS")
        add.add_argument("litellm_id", metavar="LITELLM_ID", help="such as ollama_chat/qwen3:8b")
        add.add_argument("--api-base", default="", metavar="URL")
        add.add_argument("--api-key-env", default="", metavar="VAR", help="the variable that holds its key")
        add.add_argument("--context", type=int, metavar="TOKENS", help="its context size (default 8192)")
        add.add_argument("--default", action="store_true", help="make it the default")
        add.add_argument("--try-later", action="store_true", help="leave its trial for its first use")
        actions.add_parser("list", help="List the models.")
        for action, text in ABOUT_ONE.items():
            actions.add_parser(action, help=text).add_argument(
                "alias", metavar="ALIAS", help="or a litellm id"
            )

    def handle(self, *args: Any, **options: Any) -> None:
        action = options["action"]
        if action == "add":
            self.add(options)
        elif action in ABOUT_ONE:
            self.act_on(model_named(chosen_name(requested=options["alias"]) or ""), action)
        elif models := LanguageModel.objects.all():
            self.say_table(
                [[m.alias, m.litellm_id, m.api_base, "default" * m.is_default, note(m)] for m in models]
            )
        else:
            self.warn("There are no models; the built-in classifier sorts your mail until you add one.")

    def add(self, options: dict[str, Any]) -> None:
        model = LanguageModel(
            alias=options["alias"].strip(),
            litellm_id=options["litellm_id"].strip(),
            api_base=options["api_base"].strip(),
            secret_variable=options["api_key_env"],
            is_default=options["default"],
        )
        if options["context"] is not None:
            model.context_tokens = options["context"]
        save_valid(model)
        self.say(f"Added {model}{' as the default' * model.is_default}.")
        if not options["try_later"]:
            self.try_out(model_named(model.alias))

    def act_on(self, model: LanguageModel, action: str) -> None:
        if action == "try":
            if not self.try_out(model):
                sys.exit(1)
        elif not (model.pk or standing.standing_of(model).pk or model.alias == chosen_name()):
            raise UsageProblem(f"No model {model} has been added or used; `nexo-mail model list` lists them.")
        elif action == "trust":
            standing.trust_regardless(model)
            self.say(f"{model} is trusted when chosen. `nexo-mail model try {model}` has it checked again.")
        else:
            if model.pk:
                model.delete()
            else:
                standing.forget_model(model)
            self.say(f"Removed {model}. The built-in verdicts hold for the mail that it sorted.")

    def try_out(self, model: LanguageModel) -> bool:
        """Runs the model's trial, prints the report, and returns whether the model could be asked."""
        self.warn("Trying it on sample mail…")
        run = inline.drive(start_trial(model, inline=True))
        if fault := run.reason or (run.result or {}).get("fault"):
            self.warn(fault)
        report = TrustReport.of(model)
        for line in report.lines:
            self.say(line)
        if report.standing.is_set_aside:
            self.say(f"`nexo-mail model trust {model}` uses it anyway.")
        return not fault


def note(model: LanguageModel) -> str:
    return "set aside" * standing.standing_of(model).is_set_aside
