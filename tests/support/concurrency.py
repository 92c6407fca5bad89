"""Reads from a run's events which sources had a model at work at the same time."""


def sources_at_work(events):
    """After each event, the source of every model call that is under way."""
    open_calls = {}
    for event in events:
        if event["type"] == "model.call":
            open_calls[event["data"]["transcript"]] = event["data"].get("source")
        elif event["type"] in ("model.result", "model.error"):
            del open_calls[event["data"]["transcript"]]
        yield list(open_calls.values())
