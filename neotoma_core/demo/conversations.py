"""What Robin said along the way, to the assistant, to Sam and to Callum."""

from neotoma_core.demo.dispute import INVOICE
from neotoma_core.demo.household import KITCHEN
from neotoma_core.demo.script import ASSISTANT, ROBIN, Line, Record, Script, record
from neotoma_core.demo.trips import BARCELONA, EDINBURGH

SAM = "Sam Hale"
CALLUM = "Callum Reid"
WITH_SAM = "Messages with Sam"
MONEY = "Money matters"


def write(script: Script) -> None:
    """Add the conversations to a script."""
    for story in (_edinburgh, _boiler, _barcelona, _teeth, _kitchen, _money):
        story(script)


def _note(script: Script, day: int, title: str, text: str, *about: str) -> list[Record]:
    return [record("note", title=title, text=text, date=script.on(day), about=list(about))]


def _edinburgh(script: Script) -> None:
    tip = _note(script, -358, "Next time in Scotland", "Go in May, and take the ferry to Arran.", EDINBURGH, CALLUM)
    script.chat(
        -358,
        "Messages with Callum",
        Line(ROBIN, "Thanks again for having me. Edinburgh was the best trip I have had in years."),
        Line(CALLUM, "Any time. The book of old maps has pride of place in the hall."),
        Line(ROBIN, "My legs have only just forgiven you for Arthur's Seat."),
        Line(CALLUM, "It is a small hill, Robin. Children climb it."),
        Line(ROBIN, "What do I owe you for the dinner in Leith and the concert tickets?"),
        Line(CALLUM, "Your half comes to 64 pounds. No hurry."),
        Line(ROBIN, "I will send it tomorrow. Where should we go next time?"),
        Line(CALLUM, "Come in May and we can take the ferry to Arran, before the midges wake up.", tip),
    )


def _boiler(script: Script) -> None:
    hours = _note(script, -197, "Tom's hours", "Sam let Tom in at eight, and he left at one.", INVOICE)
    script.chat(
        -197,
        WITH_SAM,
        Line(ROBIN, "Have you seen the plumber's bill? He has charged nine hours for the boiler."),
        Line(SAM, "Nine? That cannot be right."),
        Line(SAM, "I let Tom in at eight and he left at one, because I had to get to school for two.", hours),
        Line(ROBIN, "So five hours. At 60 euros an hour, the bill is 240 too high."),
        Line(SAM, "He has always been straight with us. It is probably a mistake on the time sheets."),
        Line(ROBIN, "Probably. I will write to Tom tomorrow and hold back the balance."),
        Line(SAM, "Be nice. He is the only plumber who answers the phone."),
    )
    script.chat(
        -177,
        WITH_SAM,
        Line(ROBIN, "Tom wrote back. The four extra hours belonged to another job."),
        Line(SAM, "Told you. Is he taking them off the bill?"),
        Line(ROBIN, "He refunds 240 euros of the deposit, and then we pay the balance."),
        Line(SAM, "Good. The boiler has not made that banging noise since he came."),
        Line(ROBIN, "He says the boiler needs a service once a year, or the warranty lapses."),
    )


def _barcelona(script: Script) -> None:
    limit = _note(script, -149, "Spending limit for Barcelona", "At most 1,500 euros for the two of us.", BARCELONA)
    script.chat(
        -149,
        WITH_SAM,
        Line(ROBIN, "I have told Núria that we are coming to Barcelona at last."),
        Line(SAM, "Good. I have that whole week off school."),
        Line(ROBIN, "Five nights should be enough to see Núria and still have a day in the hills."),
        Line(SAM, "I want to see the Sagrada Família. Last time it was sold out."),
        Line(ROBIN, "Then we book the tickets early. What can we spend?"),
        Line(SAM, "Let us keep the whole trip under 1,500 euros, flights included.", limit),
        Line(ROBIN, "Fine by me. I might take a few Spanish lessons first."),
        Line(SAM, "Núria speaks Catalan at home, you know."),
        Line(ROBIN, "One language at a time."),
    )
    script.chat(
        -68,
        "Packing for Barcelona",
        Line(ROBIN, "We fly in two days. What am I forgetting?"),
        Line(ASSISTANT, "The flight to Barcelona leaves Dublin Airport at 07:15. Take the new passport."),
        Line(ROBIN, "How do we get into the flat?"),
        Line(ASSISTANT, "I have nothing about the keys. Sam booked the flat, so the host may have written to Sam."),
        Line(ROBIN, "Found it. The keys to the flat are at the bakery next door."),
        Line(
            ROBIN,
            "Núria is booking dinner for us. Remember that I am allergic to shellfish.",
            [record("preference", name="Food to avoid", value="Shellfish")],
        ),
        Line(ASSISTANT, "Noted. Paella often has shellfish in the stock, so it is worth asking."),
        Line(ROBIN, "Is the Sagrada Família on the first day or the second?"),
        Line(ASSISTANT, "The second. Your Sagrada Família tickets are for 10:30 and include the tower."),
    )
    script.chat(
        -58,
        WITH_SAM,
        Line(SAM, "I have been through the Barcelona photos. Half of them are of Montserrat."),
        Line(ROBIN, "Montserrat was the best day. The train was much easier than a car would have been."),
        Line(SAM, "Did we stay under the limit?"),
        Line(ROBIN, "Easily. Flights, flat, tickets, train and dinner came to 1,106 euros."),
        Line(SAM, "Keep the boarding passes. We need them to claim for the delayed flight."),
        Line(ROBIN, "The boarding passes are in the drawer with the passports."),
    )


def _teeth(script: Script) -> None:
    script.chat(
        -139,
        "Teeth",
        Line(ROBIN, "The dentist found a small cavity at the check-up, lower left."),
        Line(ASSISTANT, "Does it need a filling?"),
        Line(ROBIN, "Yes, in about five weeks. The practice will send the date."),
        Line(
            ROBIN,
            "I would always rather have the first appointment of the morning. Waiting makes me nervous.",
            [record("preference", name="Appointments", value="First of the morning")],
        ),
        Line(ASSISTANT, "I will remember that you prefer the first appointment of the morning."),
    )
    script.chat(
        -20,
        WITH_SAM,
        Line(ROBIN, "The tooth with the filling has cracked. It was an olive stone."),
        Line(SAM, "Oh no. Does it hurt?"),
        Line(ROBIN, "Only with cold drinks. I sent the dentist a photo, and she says the tooth needs a crown."),
        Line(SAM, "Does the insurance cover a crown?"),
        Line(ROBIN, "The insurance pays half of a crown, up to 400 euros."),
        Line(SAM, "Soup tonight, then. No shellfish, I know."),
        Line(ROBIN, "Good, because I am allergic to shellfish."),
    )


def _kitchen(script: Script) -> None:
    budget = _note(script, -85, "Kitchen budget", "9,000 euros in all, from the savings.", KITCHEN)
    script.chat(
        -85,
        WITH_SAM,
        Line(SAM, "Another cupboard door has come off in the kitchen."),
        Line(ROBIN, "That settles it. We are redoing the kitchen this year."),
        Line(SAM, "Whatever we do, my grandmother's dresser stays."),
        Line(ROBIN, "Of course the dresser stays. Maya knows a cabinet maker who works around old furniture."),
        Line(SAM, "How much can we take from the savings?"),
        Line(ROBIN, "The budget for the kitchen is 9,000 euros, and not a cent more.", budget),
        Line(SAM, "Then we paint the ceiling ourselves."),
        Line(ROBIN, "I will measure the kitchen this week and ask for three quotes."),
    )
    script.chat(
        -11,
        "Oak or slate",
        Line(ROBIN, "Help me think about the worktop. Sam wants oak and I want slate."),
        Line(ASSISTANT, "An oak worktop is warmer and can be sanded, but it needs oiling twice a year."),
        Line(ASSISTANT, "A slate worktop takes hot pans and needs little care, but it can chip at the edges."),
        Line(ROBIN, "Ingrid quoted 900 euros for the oak worktop and 1,650 for the slate."),
        Line(ASSISTANT, "The cabinets are 4,200 euros, so either worktop fits in what is left."),
        Line(ROBIN, "Green tiles would go with oak, and white tiles with slate."),
        Line(ASSISTANT, "Then the tiles have to wait for the worktop. The electrician is not booked yet either."),
        Line(ROBIN, "I know. The electrician has to come before the cabinets are fitted."),
    )
    script.chat(
        -2,
        WITH_SAM,
        Line(SAM, "Ingrid dropped off the worktop samples. The slate is lovely, I admit."),
        Line(ROBIN, "Is that a yes?"),
        Line(SAM, "It is a maybe. Slate would leave nothing in the budget for a new cooker."),
        Line(ROBIN, "We could get something for the old cooker. Has anyone answered the advert?"),
        Line(SAM, "A neighbour is coming to look at the old cooker at the weekend."),
        Line(ROBIN, "Then we choose the worktop after that."),
    )


def _money(script: Script) -> None:
    script.chat(
        -240,
        MONEY,
        Line(ROBIN, "I would like to know where the money goes each month."),
        Line(ASSISTANT, "The largest fixed cost is the studio rent, at 420 euros a month. Groceries come next."),
        Line(
            ROBIN,
            "Let us set the budget for groceries at 350 euros a month.",
            [record("preference", name="Groceries per month", value="350 euros")],
        ),
        Line(ASSISTANT, "Noted. Is there anything that you would rather not cut?"),
        Line(ROBIN, "The pool membership stays. Swimming is the only exercise that I enjoy."),
        Line(ROBIN, "Whatever is left at the end of the month goes into the savings."),
    )
    script.chat(
        -5,
        MONEY,
        Line(ROBIN, "How much is still to pay for the cabinets?"),
        Line(ASSISTANT, "You paid a deposit of 1,400 euros on the cabinets, so 2,800 euros remain."),
        Line(ROBIN, "And there is the crown, and the home insurance is up for renewal."),
        Line(
            ROBIN,
            "Cut the grocery budget to 300 euros a month until the kitchen is paid for.",
            [record("preference", name="Groceries per month", value="300 euros")],
        ),
        Line(ASSISTANT, "Done. The budget for groceries is now 300 euros a month."),
        Line(ROBIN, "The pool membership stays, though."),
    )
