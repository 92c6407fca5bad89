from typing import Any

from django.core.management import CommandParser

from apps.core.commands import NexoCommand, save_valid
from apps.harness.models import LanguageModel


class Command(NexoCommand):
    help = "Add or list models."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="Add a model. The first one is the default.")
        add.add_argument("alias", metavar="ALIAS")
        add.add_argument("litellm_id", metavar="LITELLM_ID", help="such as ollama_chat/qwen3:8b")
        add.add_argument("--api-base", default="", metavar="URL")
        add.add_argument("--api-key-env", default="", metavar="VAR", help="the variable that holds its key")
        add.add_argument("--context", type=int, metavar="TOKENS", help="its context size (default 8192)")
        add.add_argument("--default", action="store_true", help="make it the default")
        actions.add_parser("list", help="List the models.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "add":
            self.add(options)
        elif models := LanguageModel.objects.all():
            self.say_table([[m.alias, m.litellm_id, m.api_base, "default" * m.is_default] for m in models])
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
        self.say(f"Added {model}{' as the default' * model.is_default}. `nexo-mail check` tries it.")
