"""Visits to the dentist: three that took place, one that is cancelled, and one that moves."""

from neotoma_core.demo.script import ASSISTANT, MAIL_AGENT, ROBIN, Line, Record, Script, record

PRACTICE = "Canal Street Dental"
VISITS = (
    (-310, "Dentist: check-up", "All well.", "-65.00"),
    (-140, "Dentist: check-up", "A small cavity, lower left.", "-65.00"),
    (-103, "Dentist: filling", "Lower left molar.", "-140.00"),
)


def write(script: Script) -> None:
    """Add the appointments to a script."""

    def appointment(number: int, title: str, day: int, hour: int) -> Record:
        # The practice's own id keeps an appointment the same event when its start changes.
        return record(
            "event",
            external_id=f"canal-street-dental:{number}",
            title=title,
            start=script.at(script.workday(day), f"{hour:02}:00"),
            end=script.at(script.workday(day), f"{hour:02}:45"),
            status="confirmed",
            location=PRACTICE,
            attendees=["Priya Nair"],
        )

    for number, (day, title, finding, _) in enumerate(VISITS, start=1):
        visit = appointment(number, title, day, 9)
        script.store(day - 21, MAIL_AGENT, visit)
        script.store(script.workday(day), ASSISTANT, visit | {"notes": finding})

    cleaning = appointment(4, "Dentist: cleaning", -24, 16)
    script.store(-55, MAIL_AGENT, cleaning)
    script.chat(
        -28,
        "Cancelling the cleaning",
        Line(
            ROBIN, "I have the flu, so I cancelled the cleaning at the dentist's.", [cleaning | {"status": "cancelled"}]
        ),
        Line(ASSISTANT, "Noted. Get well soon."),
    )

    script.store(-19, MAIL_AGENT, appointment(5, "Dentist: crown fitting", 5, 9))
    script.chat(
        -3,
        "Your appointment has moved",
        Line(
            PRACTICE,
            f"Dr Nair is away on {script.spoken(script.workday(5))}. "
            f"We have moved your crown fitting to {script.spoken(script.workday(12))} at 14:00.",
            [appointment(5, "Dentist: crown fitting", 12, 14)],
        ),
        Line(ROBIN, "That suits me, thank you."),
        by=MAIL_AGENT,
    )
