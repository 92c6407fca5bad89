class Problem(Exception):
    """Something the reader can put right. The message is one sentence: the cause, and what to do."""


class UsageProblem(Problem):
    """A command, variable or setting was given a value that it cannot take."""
