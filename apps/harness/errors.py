from apps.core.errors import Problem


class ModelError(Problem):
    """The message is ours and safe to log. `detail` is the server's, and may quote the prompt."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class ModelUnavailable(ModelError):
    """The model gave no reply."""


class RateLimited(ModelUnavailable):
    def __init__(self, message: str, detail: str, retry_after: float) -> None:
        super().__init__(message, detail)
        self.retry_after = retry_after


class CapReached(ModelUnavailable):
    """The reader's daily cap."""


class FeatureRefused(ModelUnavailable):
    """The server does not take tools, or does not take a schema."""


class UnusableAnswer(ModelError):
    """The model replied, but not with an answer that we can use."""


class OverBudget(UnusableAnswer):
    pass


class ContextExceeded(UnusableAnswer):
    pass
