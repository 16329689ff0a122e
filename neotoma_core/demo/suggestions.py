"""Records that do not quite fit their schemas, and what the assistant suggests."""

from functools import partial

from neotoma_core.api.memory import Memory
from neotoma_core.demo.script import ASSISTANT, MAIL_AGENT, ROBIN, Line, Script, record

PROMOTION = "Femi is our lead developer now"


def write(script: Script) -> None:
    """Add the rest of the review queue to a script."""
    script.store(
        -72,
        ASSISTANT,
        record("contact", name="Ingrid Solberg", dob="1982-03-09"),
        record("contact", name="Lucia Moretti", dob="14 August 1984"),
        record("contact", name="Marek Novak", dob="1993-11-27"),
    )
    # A signature without an address, and one letter short.
    script.store(-26, MAIL_AGENT, record("contact", name="Owen Galagher", phone="+44 7700 900119"))
    script.store(
        -17,
        MAIL_AGENT,
        record("event", title="Pottery class", start=script.at(8, "18:30"), status="waitlisted"),
        record("event", title="Harbour swim", start=script.at(19, "09:00"), status="waitlisted"),
    )
    script.store(
        -9,
        MAIL_AGENT,
        record("todo", title="Send the meter reading", due=script.on(4)),
        record("todo", title="Collect the parcel", due=script.on(1)),
    )
    script.chat(
        -6,
        "News from the studio",
        Line(ROBIN, f"{PROMOTION}, so I am cooking for the team. I never remember who eats what."),
        Line(ASSISTANT, "I could keep that with each contact. I will suggest it."),
    )
    script.now(ASSISTANT, _suggest)


def _suggest(memory: Memory) -> None:
    propose = partial(memory.review.propose, entity_type="contact", demo=True)
    propose(
        "field",
        field="met_at",
        name="how_we_met",
        description="Where or through what Robin first met this person.",
        reason="The values are places and circles, but a name that ends in _at reads like a time.",
    )
    propose(
        "field",
        field="diet",
        is_list=True,
        description="What this person does not eat.",
        reason="Robin cooks for guests, and asked who eats what.",
    )
    (message,) = memory.find("message", f"text~{PROMOTION}").items
    propose(
        "fact",
        entities=["Femi Adeyemi"],
        field="role",
        value="Lead developer",
        source=message.id,
        quote=PROMOTION,
        reason="Robin mentioned it in passing.",
    )
