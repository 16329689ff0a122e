"""A plumber's invoice that is disputed, partly refunded by agreement, and paid."""

from neotoma_core.api.memory import Memory
from neotoma_core.demo.script import ASSISTANT, MAIL_AGENT, ROBIN, Line, Script, record
from neotoma_core.model.history import OWNER

INVOICE = "HP-2291"
PLUMBER = "Harbour Plumbing"
AGREEMENT = "Partial refund on the boiler repair"
PAYMENTS = (
    (-204, "HARBOUR PLUMBING DEPOSIT", "-900.00"),
    (-171, "HARBOUR PLUMBING REFUND", "240.00"),
    (-165, "HARBOUR PLUMBING BALANCE", "-940.00"),
)


def write(script: Script) -> None:
    """Add the dispute to a script."""
    row = (INVOICE, PLUMBER, "1840.00", "EUR", "open", script.on(-205), script.on(-175), "Boiler repair")
    header = "Invoice Number,Supplier,Total,Currency,Status,Invoice Date,Due,Notes"
    script.table(-205, "harbour-plumbing-invoice.csv", "invoice", header, [row])
    invoice = record("invoice", number=INVOICE, issuer=PLUMBER)
    chase = record("task", title="Chase Harbour Plumbing about the invoice")
    thread = f"Invoice {INVOICE}"
    script.chat(
        -196,
        thread,
        Line(
            ROBIN,
            f"Tom, {INVOICE} bills nine hours for the boiler, but you were here for five. "
            "I dispute it, and will hold back the balance until it is put right.",
            [invoice | {"status": "disputed"}, chase | {"due_date": script.on(-182), "priority": "high"}],
        ),
        Line("Tom Brennan", "Sorry to hear it. Let me check the time sheets and come back to you."),
        by=MAIL_AGENT,
    )
    script.chat(
        -178,
        thread,
        Line("Tom Brennan", "You are right: four hours belong to another job. Can I refund 240 euros of your deposit?"),
        Line(
            ROBIN,
            "Agreed. I will pay the remaining 940 once the refund has arrived.",
            [
                record(
                    "agreement",
                    title=AGREEMENT,
                    text="Harbour Plumbing refunds 240 euros for four hours billed in error. Robin then pays 940.",
                    date=script.on(-178),
                    about=[INVOICE, PLUMBER, "Tom Brennan"],
                ),
                chase | {"status": "done", "outcome": "Tom agreed to refund 240 euros."},
            ],
        ),
        by=MAIL_AGENT,
    )
    script.chat(
        -171,
        thread,
        Line("Tom Brennan", "The 240 euros went out this morning.", [invoice | {"status": "partly refunded"}]),
        by=MAIL_AGENT,
    )
    script.chat(
        -165,
        "Paying the plumber",
        Line(ROBIN, "I have sent Tom the last 940, so the boiler invoice is paid.", [invoice | {"status": "paid"}]),
        Line(ASSISTANT, "Marked as paid. After the refund, the repair cost 1,600 euros."),
    )
    script.now(OWNER, _link)


def _link(memory: Memory) -> None:
    _, refund, balance = memory.find("transaction", linked_to=INVOICE, sort="date").items
    memory.link(refund.id, "fulfils", AGREEMENT)
    memory.link(balance.id, "settles", INVOICE)
