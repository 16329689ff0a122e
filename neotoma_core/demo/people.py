"""The address book, a friend whose life changes, a duplicate, and a correction that an agent contradicts."""

from neotoma_core.demo.script import ASSISTANT, MAIL_AGENT, ROBIN, Line, Script, record
from neotoma_core.model.history import OWNER

COMPANIES = (
    "Alder Studio", "Brightwell Energy", "Canal Street Dental", "Corner Larder", "Fernhill Lettings",
    "Greenmarket", "Harbour Plumbing", "Kestrel Air", "Lantern Books", "Linnet Mobile", "Little Owl Coffee",
    "Meridian Health", "Oak & Ash Joinery", "Riverside Pool", "Tidewater Labs",
)  # fmt: skip

CONTACTS = """\
Full Name,Email,Phone,Company,Job Title,Birthday,Address,Nickname,Met At
Maya Okafor,maya@example.com,+44 7700 900101,Alder Studio,Product designer,1989-04-12,"14 Mill Lane, Dublin",,Work
Sam Hale,sam@example.com,+44 7700 900102,,Teacher,1987-09-30,"3 Rowan Terrace, Dublin",Sammy,
Judith Hale,judith@example.com,+44 7700 900103,,,1958-02-17,"8 Shore Road, Galway",Mum,
Priya Nair,priya.nair@example.com,+44 7700 900104,Canal Street Dental,Dentist,,,,
Tom Brennan,tom.brennan@example.com,+44 7700 900105,Harbour Plumbing,Plumber,,,,
Ingrid Solberg,ingrid@example.com,+44 7700 900106,Oak & Ash Joinery,Cabinet maker,,,,Craft fair
Daniel Weiss,daniel.weiss@example.com,+44 7700 900107,Tidewater Labs,Engineer,1985-11-03,,Dani,Conference
Núria Ferrer,nuria@example.com,+44 7700 900108,,Architect,1990-06-21,"Carrer de l'Om 5, Barcelona",,University
Alex Kim,alex.kim@example.com,+44 7700 900109,Alder Studio,Researcher,1992-01-26,,,Work
Callum Reid,callum@example.com,+44 7700 900110,,Sound engineer,1988-08-08,"21 Leith Row, Edinburgh",Cal,University
Lucia Moretti,lucia@example.com,+44 7700 900111,,Spanish tutor,,,,
Owen Gallagher,owen@example.com,+44 7700 900112,Fernhill Lettings,Property manager,,,,
Hana Sato,hana@example.com,+44 7700 900113,Alder Studio,Studio director,1979-05-14,,,Work
Femi Adeyemi,femi@example.com,+44 7700 900114,Alder Studio,Developer,1994-12-02,,,Work
Chen Wei,chen.wei@example.com,+44 7700 900115,Tidewater Labs,Data analyst,1991-03-19,,,Book club
Aoife Byrne,aoife@example.com,+44 7700 900116,Lantern Books,Bookseller,1986-10-25,,Eef,Book club
Marek Novak,marek@example.com,+44 7700 900117,Riverside Pool,Swimming coach,,,,
Leila Haddad,leila@example.com,+44 7700 900118,Meridian Health,Physiotherapist,1990-07-07,,Lei,Book club
"""


def write(script: Script) -> None:
    """Add the people to a script."""
    sites = ((name, f"https://{name.split()[0].lower()}.example.com") for name in COMPANIES)
    script.table(-366, "companies.csv", "company", "Name,Website", sites)
    script.file(-365, "contacts.csv", "contact", CONTACTS)
    script.store(-365, OWNER, record("contact", name=ROBIN, email="robin@example.com"))
    script.now(OWNER, lambda memory: memory.settings.update(owner_id=ROBIN))
    _maya(script)
    # A namesake under another address is not merged: the owner decides.
    script.store(-33, MAIL_AGENT, record("contact", name="Alex Kim", email="akim@example.com", role="UX researcher"))
    script.now(OWNER, lambda memory: memory.link("Hana Sato", "manages", "Femi Adeyemi"))
    script.now(OWNER, lambda memory: memory.link("Maya Okafor", "introduced", "Ingrid Solberg"))
    script.now(OWNER, lambda memory: memory.correct("Daniel Weiss", "role", "CTO"))
    signature = record("contact", email="daniel.weiss@example.com", role="Senior engineer")
    script.now(MAIL_AGENT, lambda memory: memory.store([signature]))


def _maya(script: Script) -> None:
    maya = record("contact", email="maya@example.com")
    lunch = record("event", title="Maya's leaving lunch", start=script.at(script.workday(-122), "13:00"))
    script.store(-250, MAIL_AGENT, maya | {"role": "Senior product designer"})
    script.chat(
        -130,
        "Maya's news",
        Line(
            ROBIN,
            "Maya is leaving us! She has signed with Tidewater Labs as head of design.",
            [maya | {"company": "Tidewater Labs", "role": "Head of design"}],
        ),
        Line(ASSISTANT, "I have updated her details. Is there a send-off?"),
        Line(
            ROBIN,
            f"Lunch on {script.spoken(script.workday(-122))} at one, with Hana and Femi.",
            [lunch | {"status": "confirmed", "attendees": ["Maya Okafor", "Hana Sato", "Femi Adeyemi"]}],
        ),
    )
    script.chat(
        -47,
        "We have moved",
        Line(
            "Maya Okafor",
            "We have the keys at last. Post now goes to 27 Quay Street, Howth, and mail to maya.okafor@example.com.",
            [maya | {"address": "27 Quay Street, Howth", "email": ["maya@example.com", "maya.okafor@example.com"]}],
        ),
        Line(
            "Maya Okafor",
            f"Come and warm the house on {script.spoken(16)}, from seven.",
            [
                record(
                    "event",
                    title="Maya's housewarming",
                    start=script.at(16, "19:00"),
                    status="tentative",
                    location="27 Quay Street, Howth",
                    attendees=["Maya Okafor", "Sam Hale", "Daniel Weiss"],
                )
            ],
        ),
        by=MAIL_AGENT,
    )
