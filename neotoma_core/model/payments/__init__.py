"""Pure rules for payments: which two are one, and which settles an invoice."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

PAYMENT, INVOICE = "transaction", "invoice"
BANK_FORMATS = ("ofx", "camt", "mt940", "qif")
"""These start the ids that they give to payments, as `statement` starts those of tables."""


class Party(NamedTuple):
    """Who pays or is paid: an entity's id if there is a link, and all that they are called."""

    id: str | None
    names: tuple[str, ...]


class Payment(NamedTuple):
    """What a payment is matched by. `n` is its entity's number."""

    n: int
    id: str
    day: date
    amount: Decimal
    currency: str | None
    description: str
    party: Party | None

    @property
    def text(self) -> str:
        """The description with the party's names."""
        return " ".join([self.description, *(self.party.names if self.party else ())])


def currencies_agree(one: str | None, other: str | None) -> bool:
    """Tell whether two currencies are the same, or one is not known."""
    return one == other or not (one and other)
