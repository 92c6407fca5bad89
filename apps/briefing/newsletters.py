"""Lists the window's newsletters with their headlines."""

from apps.briefing.types import Issue, IssueItem, ListedMessage
from apps.newsletters.queries import Repeats, headlines_of
from apps.text.links import Link
from apps.text.topics import mentions_topic


def is_newsletter(message: ListedMessage) -> bool:
    unwanted = message.suspicious or (message.decided_by == "rule" and message.bucket == "noise")
    is_issue = message.category == "newsletter" and not message.is_promotion
    return is_issue and message.bucket != "action" and not unwanted


def issues_of(messages: list[ListedMessage], interests: list[str]) -> list[Issue]:
    """Returns the open newsletters with their headlines.

    A story that several tell is given under the newest. An issue with no headlines uses its subject.
    """
    newsletters = [message for message in messages if is_newsletter(message) and not message.closed]
    headlines, repeats = headlines_of(message.id for message in newsletters), Repeats()
    issues = []
    for message in newsletters:
        items = [
            IssueItem(
                each.title, each.link or None, any(mentions_topic(each.title, topic) for topic in interests)
            )
            for each in headlines.get(message.id) or [Link(message.subject, "")]
            if repeats.is_first(each)
        ]
        items.sort(key=lambda item: not item.on_interests)
        issues.append(Issue(message.sender, message.id, message.subject, items))
    return issues


def interests_first(issues: list[Issue]) -> list[Issue]:
    return sorted(issues, key=lambda issue: not any(item.on_interests for item in issue.items))
