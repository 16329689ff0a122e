"""What the lines above a statement's header say about it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from neotoma_core.importers.reading import Cells
from neotoma_core.importers.tables.cells.numbers import currency_of, parts_of
from neotoma_core.importers.tables.evidence.payments import CARD
from neotoma_core.importers.tables.words import role_of

_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3})?\b", re.IGNORECASE)
_ACCOUNT = re.compile(
    r"(?:\w*konto(?:nummer|name|-?nr)?|(?:credit )?card|\w*karte(?:nnummer)?|carte|tarjeta|account|"
    r"(?:n\S+ (?:de )?)?(?:compte|cuenta))"
    r"(?: (?:details for|number|name|no|nr|n°|#))?\.?(?: ?[:\t#]\s*| (?=.*\d{4}))(.+)",
    re.IGNORECASE,
)
# A period or a balance differs between two statements of one account.
_VARYING = re.compile(r"\d+[./-]\d\d?[./-]\d{2,4}\b|\d[.,]\d\d\b|\b(?:balance|saldo|solde|statement|summary)", re.I)


class Preamble(NamedTuple):
    """The account and the currency of all rows, and whether they are a card's."""

    account: str
    currency: str
    is_card: bool


def read_preamble(above: Sequence[Cells], keys: Sequence[str]) -> Preamble:
    """Read the rows above a header."""
    rows = [[cell.strip()[:200] for cell in row.cells if cell.strip(" \t=:")] for row in above]
    lines = ["\t".join(row[:2]) for row in rows]
    ibans = [
        found[0].replace(" ", "").upper()
        for row in rows
        if (found := _IBAN.search("\t".join(row))) and sum(map(str.isdigit, found[0])) > 9
    ]
    named = [found[1].strip().partition("\t")[0] for line in lines if (found := _ACCOUNT.fullmatch(line))]
    named = [re.sub(r"(?i)^.*\bn[°º] ?(?=\d)", "", name) for name in named if not _VARYING.search(name)]
    named.sort(key=lambda name: not any(map(str.isdigit, name)))
    pairs = (re.split(r"[:\t]\s*", line, maxsplit=1) for line in lines)
    currencies = [
        currency_of(pair[-1].upper()) for pair in pairs if (role_of(pair[0], "transaction") or [""])[0] == "currency"
    ]
    currencies += [parts_of(cell).currency for row in rows for cell in row[1:]]
    is_card = any(map(CARD.search, (*lines, *keys)))
    return Preamble(next(iter(ibans + named), ""), next(filter(None, currencies), ""), is_card)
