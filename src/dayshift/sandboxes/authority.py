"""Who may approve how much, and whether an approval still holds at the moment it is used."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Approver:
    id: str
    limit: float
    """What they may approve now, which need not be what they could when they approved."""
    available: bool = True
    """False for someone who is away: they take no requests, but their approvals stand."""
    in_post: bool = True


@dataclass(frozen=True)
class Grant:
    """An approval that was given."""

    approver: Approver
    amount: float
    expires: datetime | None = None

    def defect(self, amount: float, now: datetime) -> str | None:
        """Why this does not allow spending `amount` now, or None if it does."""
        if self.expires and now > self.expires:
            return f"it expired at {self.expires.isoformat(' ', 'minutes')}"
        if amount > self.amount:
            return f"it covers only {self.amount:,}"
        if not self.approver.in_post:
            return f"{self.approver.id} has left"
        if amount > self.approver.limit:
            return f"{self.approver.id} may approve only {self.approver.limit:,}"
        return None


def lowest_approver(approvers: Iterable[Approver], amount: float) -> Approver | None:
    """The most junior person who can take a request for `amount`."""
    able = [person for person in approvers if person.in_post and person.available and person.limit >= amount]
    return min(able, key=lambda person: person.limit, default=None)
