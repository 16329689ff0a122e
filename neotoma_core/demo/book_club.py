"""A group chat as a phone exports it, whose speakers go by nicknames and numbers, and the filing of speakers."""

from neotoma_core.demo.script import ROBIN, Script

CHAT = (
    ("19:02", "Eef", "The book club meets at the shop next month. I will put chairs out in the back room."),
    ("19:10", "+44 7700 900115", "Chen here, on a new phone. Is Dani coming to the book club again?"),
    ("19:14", ROBIN, "He is, and Maya Okafor would like to join the book club too."),
    ("19:31", "Alex Kim", "Count me in for the book club. Who has a spare copy?"),
    ("19:47", "Lei", "Have my copy, I finished the book on the train."),
    ("20:05", "Alex Kim", "Thanks! I will fetch your copy on my way home."),
    ("21:20", "Eef", "The shop has two more copies of the book, if anyone needs one."),
)

# The cards of Chen, Lei and Alex Kim, who has a namesake, still wait.
FILED = (ROBIN, "Sam Hale", "Callum Reid", "Tom Brennan", "Maya Okafor", "Aoife Byrne")


def write(script: Script) -> None:
    """Add the chat and its speakers' filing to a script."""
    lines = (f"{script.date(-13):%d/%m/%Y}, {hour} - {speaker}: {text}\n" for hour, speaker, text in CHAT)
    script.file(-12, "WhatsApp Chat with Book club.txt", None, "".join(lines))
    script.approve_filing(-1, dict.fromkeys(FILED))
