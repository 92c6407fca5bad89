"""Defines the Editors group, and the permission checks for views that show mail or change settings."""

from typing import Any

from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import Group, Permission, User

EDITORS = "Editors"
EDITABLE = (
    "skill",
    "historicalskill",
    "agentskill",
    "sourceskill",
    "senderrule",
    "historicalsenderrule",
    "section",
)

# An account that may edit skills and rules need not be allowed to see mail.
reader_only = permission_required("mail.view_message", raise_exception=True)
owner_only = permission_required(["mail.view_message", "mail.add_source"], raise_exception=True)


def seed_editors(**kwargs: Any) -> None:
    group, is_new = Group.objects.get_or_create(name=EDITORS)
    if is_new:
        group.permissions.set(Permission.objects.filter(content_type__model__in=EDITABLE))


def admit_editor(**kwargs: Any) -> None:
    """Makes every editor a staff user.

    Settings are all that an editor can use, and Django lets only staff into them.
    """
    User.objects.filter(groups__name=EDITORS, is_staff=False).update(is_staff=True)
