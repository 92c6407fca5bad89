"""Defines the errors that a call to a language model can raise."""

from apps.core.errors import Problem


class ModelError(Problem):
    """Is raised when a call to a model fails.

    The message is ours and safe to log. `detail` is the server's, and may quote the prompt.
    """

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class ModelUnavailable(ModelError):
    """Is raised when the model gave no reply."""


class RateLimited(ModelUnavailable):
    def __init__(self, message: str, detail: str, retry_after: float) -> None:
        super().__init__(message, detail)
        self.retry_after = retry_after


class CapReached(ModelUnavailable):
    """Is raised when the reader's daily cap on dollars or tokens is reached."""


class FeatureRefused(ModelUnavailable):
    """Is raised when a request failed over its tools or its schema.

    The refusal lasts if the server said that it takes none.
    """

    def __init__(self, message: str, detail: str = "", *, is_lasting: bool = False) -> None:
        super().__init__(message, detail)
        self.is_lasting = is_lasting


class ServerFault(ModelUnavailable):
    """Is raised when the server answered with a 5xx status, which often passes."""


class UnusableAnswer(ModelError):
    """Is raised when the model replied, but not with an answer that we can use."""


class UnreadableAnswer(UnusableAnswer):
    """Is raised when the request was sound and the reply whole, so the model itself is at fault."""


class OverBudget(UnusableAnswer):
    pass


class ContextExceeded(UnusableAnswer):
    pass
