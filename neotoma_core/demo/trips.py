"""Two trips: Edinburgh last year, and Barcelona from the first idea to a claim that is still open."""

from neotoma_core.demo.script import ASSISTANT, MAIL_AGENT, ROBIN, Line, Record, Script, record
from neotoma_core.model.history import OWNER
from neotoma_core.model.values.text import Json

BARCELONA = "Barcelona trip"
EDINBURGH = "Edinburgh trip"


def write(script: Script) -> None:
    """Add the trips to a script."""
    _edinburgh(script)
    _planning(script)
    _travelling(script)


def _task(title: str, project: str = BARCELONA, **fields: Json) -> Record:
    return record("task", title=title, project=project, tags=["travel"], **fields)


def _edinburgh(script: Script) -> None:
    script.store(
        -364,
        OWNER,
        record("project", name=EDINBURGH, status="done", notes="Four nights at Callum's."),
        _task("Book flights", EDINBURGH, status="done", outcome="Kestrel Air, 118 euros return."),
        _task("Buy a present for Callum", EDINBURGH, status="done", outcome="A book of old maps."),
        _task("Settle up with Callum", EDINBURGH, due_date=script.on(-355)),
        record(
            "event",
            title="Staying with Callum",
            start=script.on(-372),
            end=script.on(-368),
            location="Edinburgh",
            attendees=["Callum Reid"],
            project=EDINBURGH,
        ),
    )
    script.store(-357, ASSISTANT, _task("Settle up with Callum", EDINBURGH, status="done", outcome="Sent 64 pounds."))


def _planning(script: Script) -> None:
    script.chat(
        -150,
        "Planning Barcelona",
        Line(
            ROBIN,
            f"Sam and I want to visit Núria in Barcelona, {script.spoken(-66)} to {script.spoken(-61)}.",
            [record("project", name=BARCELONA, status="planning", notes="Five nights with Sam, to see Núria.")],
        ),
        Line(
            ASSISTANT,
            "Then you need flights, a place to stay and tickets for the Sagrada Família, which sell out.",
            [
                _task("Book flights", due_date=script.on(-135), priority="high"),
                _task("Find a place to stay", due_date=script.on(-115), assignee="Sam Hale"),
                _task("Buy Sagrada Família tickets", due_date=script.on(-90)),
            ],
        ),
        Line(
            ROBIN,
            "My passport runs out too. And look into a car for Montserrat.",
            [_task("Renew passport", due_date=script.on(-85), priority="high"), _task("Hire a car for Montserrat")],
        ),
        Line(
            ROBIN,
            "Aisle seat for me, always.",
            [record("preference", name="Seat on flights", value="Aisle")],
        ),
    )
    script.store(-138, MAIL_AGENT, _task("Book flights", status="done", outcome="Kestrel Air, 286.40 euros for two."))
    script.store(-126, OWNER, _task("Renew passport", status="blocked", notes="The photo was rejected."))
    script.chat(
        -118,
        "Planning Barcelona",
        Line(ASSISTANT, "The hotel by the beach is 910 euros. The flat in Gràcia is 640, and ten minutes from Núria."),
        Line(
            ROBIN,
            "The flat, then: cheaper, quieter, and it has a kitchen. Sam has just booked it.",
            [
                record(
                    "decision",
                    title="Stay in Gràcia, not by the beach",
                    text="The flat costs 270 euros less than the hotel, is quieter, and is close to Núria.",
                    date=script.on(-118),
                    about=[BARCELONA],
                    tags=["travel"],
                ),
                _task("Find a place to stay", status="done", outcome="A flat in Gràcia, 640 euros for five nights."),
            ],
        ),
        Line(
            ROBIN,
            "Forget the car. Núria says that the train is easier.",
            [_task("Hire a car for Montserrat", status="cancelled", outcome="We take the train instead.")],
        ),
    )
    script.store(-112, OWNER, _task("Renew passport", status="in_progress", notes="Sent a new photo."))
    script.store(-94, OWNER, _task("Renew passport", status="done", outcome="Arrived, valid for ten years."))
    script.store(-92, MAIL_AGENT, _task("Buy Sagrada Família tickets", status="done", outcome="Two, with the tower."))


def _travelling(script: Script) -> None:
    def event(title: str, day: int, clock: str, location: str, **fields: Json) -> Record:
        start = script.at(day, clock)
        return record("event", title=title, start=start, location=location, project=BARCELONA, **fields)

    script.store(
        -80,
        MAIL_AGENT,
        record("project", name=BARCELONA, status="booked"),
        event("Flight to Barcelona", -66, "07:15", "Dublin Airport", booking_reference="KQ7M2P"),
        event("Sagrada Família", -65, "10:30", "Barcelona", booking_reference="SF-48113"),
        event("Dinner with Núria", -63, "21:00", "Gràcia, Barcelona", attendees=["Núria Ferrer", "Sam Hale"]),
        event("Flight home", -61, "17:40", "Barcelona Airport", booking_reference="KQ7M2P"),
    )
    script.chat(
        -59,
        "Back from Barcelona",
        Line(
            ROBIN,
            "We are home. Montserrat was the best day, and I would take that flat again.",
            [
                record("project", name=BARCELONA, status="done"),
                record(
                    "note",
                    title="Barcelona, looking back",
                    text="Montserrat was the best day. The flat in Gràcia is worth booking again.",
                    date=script.on(-59),
                    about=[BARCELONA, "Núria Ferrer"],
                ),
            ],
        ),
        Line(ROBIN, "The flight back was four hours late, though."),
        Line(
            ASSISTANT,
            "You may be owed compensation for that. I have added a task.",
            [_task("Claim for the delayed flight", due_date=script.on(9))],
        ),
    )
