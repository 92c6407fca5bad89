"""Lists an IMAP account's folders with their roles, and chooses those to read."""

from dataclasses import dataclass

from apps.mail.connectors.folder_names import role_by_name
from apps.mail.connectors.imap.connection import Connection

ROLE_FLAGS = {
    b"\\sent": "sent",
    b"\\archive": "archive",
    b"\\all": "all",
    b"\\trash": "trash",
    b"\\junk": "junk",
    b"\\drafts": "drafts",
}
CANNOT_BE_OPENED = {b"\\noselect", b"\\nonexistent"}


@dataclass(frozen=True)
class Folder:
    name: str
    role: str | None


def list_folders(connection: Connection) -> list[Folder]:
    """Returns the folders that can be opened, with their roles.

    A folder's role comes from its flags, as names are translated. Without the flag, a usual name does.
    """
    listed = [
        ({flag.lower() for flag in flags}, str(name))
        for flags, _, name in connection.retry_on_disconnect(lambda: connection.client.list_folders())
    ]
    roles = {
        name: next((role for flag, role in ROLE_FLAGS.items() if flag in flags), None)
        for flags, name in listed
        if not flags & CANNOT_BE_OPENED and name.upper() != "INBOX"
    }
    flagged = {*roles.values(), "inbox"}
    guesses = {name: role_by_name(name) for name in roles}
    others = (Folder(n, role or (None if guesses[n] in flagged else guesses[n])) for n, role in roles.items())
    return [Folder("INBOX", "inbox"), *others]


def choose(folders: list[Folder], picked: list[str], *, is_gmail: bool) -> tuple[list[Folder], list[str]]:
    """Returns the folders to read, and the picked names that match none.

    The inbox is first, as it matters most.
    """

    def in_role(role: str) -> list[Folder]:
        return [folder for folder in folders if folder.role == role]

    def archives() -> list[Folder]:
        """Returns the folders that hold archived mail.

        Gmail archives only to All Mail, whatever its labels say. Elsewhere that may hold the trash.
        """
        return (in_role("all") if is_gmail else []) or in_role("archive") or in_role("all")

    def called(name: str) -> list[Folder]:
        by_name = [folder for folder in folders if folder.name.casefold() == name.casefold()]
        if name.lower() == "archive":
            return by_name + archives() if is_gmail else by_name or archives()
        return by_name or in_role(name.lower())

    if not picked:
        return [*in_role("inbox"), *in_role("sent"), *archives()], []
    chosen = {folder for name in picked for folder in called(name)}
    return [folder for folder in folders if folder in chosen], [name for name in picked if not called(name)]
