"""What things are called in the cluster. `config` grants these subjects, so the two must agree."""

MAIL = "MAIL"  # a packet waits under mail.TO.FROM until its reader's office has committed it
ROSTERS = "ROSTERS"  # each office's last roster, under roster.OFFICE
PRESENT = "PRESENT"  # a sign of life under present.OFFICE, which soon lapses
MEMBERS = "members"  # in ROSTERS: the list of offices, which only the administrator can write

API = "$JS.API"
OFFICE_API = "post"  # an office has no JetStream of its own, and finds its part of the API here


def token(office: str) -> str:
    """A dot would split a subject. No office's name holds a tilde."""
    return office.replace(".", "~")


def office_of(subject: str) -> str:
    """The one that wrote it: the cluster lets an office write only under its own last token."""
    return subject.rpartition(".")[2].replace("~", ".")


def mail(to: str, sender: str) -> str:
    return f"mail.{token(to)}.{token(sender)}"


def roster(office: str) -> str:
    return f"roster.{token(office)}"


def present(office: str) -> str:
    return f"present.{token(office)}"
