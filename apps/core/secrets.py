"""Defines the abstract model that holds a password or API key, encrypted or in an environment variable."""

import base64
import os
from typing import TYPE_CHECKING

from django.db import models
from django.utils.crypto import salted_hmac

from apps.core.errors import Problem

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def cipher(secret_key: str | None = None) -> "Fernet":
    from cryptography.fernet import Fernet  # It takes 6 MB, and beat never needs it.

    key = salted_hmac("nexo-mail secrets", "", secret_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


class SecretHolder(models.Model):
    """Gives a model one password or key: encrypted, or named by an environment variable."""

    encrypted_secret = models.TextField(blank=True, editable=False)
    secret_variable = models.CharField(
        "or its variable",
        max_length=200,
        blank=True,
        help_text="The name of an environment variable to read it from, so that it is not stored.",
    )

    class Meta:
        abstract = True

    def set_secret(self, secret: str) -> None:
        self.encrypted_secret = cipher().encrypt(secret.encode()).decode() if secret else ""

    def secret(self) -> str:
        if self.secret_variable:
            if value := os.environ.get(self.secret_variable):
                return value
            raise Problem(f"The variable {self.secret_variable} is not set; set it where Nexo Mail runs.")
        if not self.encrypted_secret:
            return ""
        from cryptography.fernet import InvalidToken

        try:
            return cipher().decrypt(self.encrypted_secret).decode()
        except InvalidToken:
            raise Problem(
                "The stored password or key was encrypted with another secret key; "
                "restore NEXO_MAIL_SECRET_KEY, or enter it again in the settings."
            ) from None
