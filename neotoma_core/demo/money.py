"""Statements as banks write them, the rules that file their lines, and the payments that are also known otherwise."""

from collections.abc import Iterator
from datetime import date
from itertools import cycle, groupby
from random import Random
from typing import NamedTuple

from neotoma_core.demo import dentist, dispute, household
from neotoma_core.demo.script import ASSISTANT, MAIL_AGENT, Script, record

HEADER = "Date,Description,Payee,Amount,Currency,Account,Invoice Number"
DAYS = range(-364, -1)
PHYSIO_INVOICE = "MH-1182"


class Payment(NamedTuple):
    """A row of a statement. Only the card names a merchant, and only for a purchase."""

    day: int
    description: str
    amount: str
    invoice: str = ""
    merchant: str = ""


# Here `day` is the day of each month.
STANDING = (
    Payment(1, "SO FERNHILL LETTINGS STUDIO RENT", "-420.00"),
    Payment(9, "DD LINNET MOBILE 70418823", "-24.99"),
    Payment(15, "DD RIVERSIDE POOL MEMBERSHIP", "-38.00"),
    Payment(26, "ALDER STUDIO SALARY", "3150.00"),
)

# The ways in which the bank writes it, the days between two payments, and the least and most cents.
HABITS = (
    (("POS GREENMARKET 0412 DUBLIN", "POS GREENMARKET 0877 HOWTH", "POS GREEN-MARKET 0412"), 9, 4200, 11800),
    (("POS CORNER LARDER 03",), 23, 800, 3100),
    (("SQ *LITTLE OWL COFFEE", "SUMUP *LITTLE OWL COFF"), 19, 380, 1250),
    (("DD BRIGHTWELL ENERGY 5520931",), 61, 13000, 24000),
    (("POS LANTERN BOOKS 21", "SQ *LANTERN BOOKS"), 56, 1200, 2600),
    (("POS WRENFIELD BAKERY 114", "SUMUP *WRENFIELD BAKERY", "POS WRENFIELD BAKERY 208"), 52, 450, 1400),
)

ONE_OFF = (
    Payment(-138, "POS KESTREL AIR KQ7M2P", "-286.40"),
    Payment(-118, "POS PISOS GRACIA BARCELONA", "-640.00"),
    Payment(-92, "POS SAGRADA FAMILIA TICKETS", "-72.00"),
    Payment(-64, "POS TREN MONTSERRAT 0093", "-49.60"),
    Payment(-62, "TRANSFER TO N FERRER DINNER", "-58.00"),
    Payment(-17, "OAK AND ASH DEPOSIT", "-1400.00", household.JOINERS_INVOICE),
    Payment(-7, "POS RIVERSIDE POOL SHOP 0031", "-27.50"),
    Payment(-4, "TRANSFER TO MERIDIAN HEALTH MH1182", "-85.00"),
    *(Payment(day, "TRANSFER TO L MORETTI SPANISH LESSON", "-35.00") for day in range(-147, -69, 14)),
    *(Payment(day, text, amount, dispute.INVOICE) for day, text, amount in dispute.PAYMENTS),
)

IN_POUNDS = (
    Payment(-357, "TRANSFER TO C REID EDINBURGH", "-64.00"),
    Payment(-228, "TRANSFER TO REID CALLUM CONCERT", "-42.50"),
    *(Payment(day, "SQ *THISTLE REVIEW", "-18.00", merchant="SQ *THISTLE") for day in range(-340, -1, 91)),
    *(Payment(day, "AMZN*2K4 MKTP", f"{day // 6}.99", merchant="AMZN*2K4") for day in range(-341, -30, 47)),
)

# The day on which Robin made the rule, the words in a line, the payee and the category. The rest wait in the queue.
RULES = (
    (-320, "greenmarket", "Greenmarket", "Groceries"),
    (-320, "corner larder", "Corner Larder", "Groceries"),
    (-320, "fernhill lettings", "Fernhill Lettings", "Rent"),
    (-320, "alder studio", "Alder Studio", "Income"),
    (-290, "linnet mobile", "Linnet Mobile", "Utilities"),
    (-290, "brightwell energy", "Brightwell Energy", "Utilities"),
    (-290, "riverside pool", "Riverside Pool", "Health"),
    (-290, "little owl", "Little Owl Coffee", "Eating out"),
    (-130, "harbour plumbing", dispute.PLUMBER, "Home"),
    (-130, "canal street dental", dentist.PRACTICE, "Health"),
    (-100, "moretti", "Lucia Moretti", "Lessons"),
    (-100, "kestrel air", "Kestrel Air", "Travel"),
    (-1, "oak and ash", household.JOINER, "Home"),
)


def write(script: Script) -> None:
    """Add the statements and their filing rules to a script."""
    _statements(script, sorted(_in_euros(script)), "Current account", "EUR", months=1)
    _statements(script, sorted(IN_POUNDS), "Sterling card", "GBP", months=3)
    for day, words, payee, category in RULES:
        script.rule(day, "transaction", f"description:{words}", counterparty=payee, category=category)
    script.rule(-30, "transaction", "description:barcelona|sagrada|montserrat", category="Travel")
    script.approve_filing(-1, {"Lantern Books": "Books"})
    goggles = {"description": "Swimming goggles", "counterparty": "Riverside Pool", "amount": "-27.50"}
    script.store(-8, ASSISTANT, record("transaction", **goggles, currency="EUR", date=script.on(-8)))
    physio = {"number": PHYSIO_INVOICE, "issuer": "Meridian Health", "amount": "85.00", "notes": "Physiotherapy"}
    dates = {"date": script.on(-12), "due_date": script.on(18)}
    script.store(-12, MAIL_AGENT, record("invoice", **physio, **dates, currency="EUR", status="open"))


def _in_euros(script: Script) -> Iterator[Payment]:
    yield from ONE_OFF
    for day, _, _, fee in dentist.VISITS:
        yield Payment(script.workday(day), "POS CANAL STREET DENTAL", fee)
    for standing in STANDING:
        yield from (standing._replace(day=day) for day in DAYS if script.date(day).day == standing.day)
    for spellings, gap, least, most in HABITS:
        dice = Random(spellings[0])
        for day, description in zip(DAYS[gap // 2 :: gap], cycle(spellings)):
            euros, cents = divmod(dice.randint(least, most), 100)
            yield Payment(day, description, f"-{euros}.{cents:02}")


def _statements(script: Script, payments: list[Payment], account: str, currency: str, months: int) -> None:
    def period(payment: Payment) -> int:
        day = script.date(payment.day)
        return (day.year * 12 + day.month - 1) // months

    for number, group in groupby(payments, period):
        year, month = divmod(number * months, 12)
        next_year, next_month = divmod((number + 1) * months, 12)
        # The statement of the running period was fetched yesterday.
        issued = min((date(next_year, next_month + 1, 1) - script.today).days, -1)
        label = f"{year}-{month + 1:02}" if months == 1 else f"{year}-q{month // 3 + 1}"
        rows = [(script.on(p.day), p.description, p.merchant, p.amount, currency, account, p.invoice) for p in group]
        script.table(issued, f"{account.lower().replace(' ', '-')}-{label}.csv", "transaction", HEADER, rows)
