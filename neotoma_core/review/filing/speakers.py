"""Matches the speakers of chats, and the senders of mail from a second address, to contacts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from neotoma_core.review.filing.matches import Match, Rule, Unfiled
from neotoma_core.review.filing.payees import STRENGTHS
from neotoma_core.review.filing.people import Directory, Fit, Naming, Person, is_firm, name_words
from neotoma_core.review.filing.words import split

_PROGRAMS = ("assistant", "system", "tool")
_ROLES = ("user", *_PROGRAMS)


class Voice(NamedTuple):
    """The messages of one speaker in one conversation, with those that lack a sender and those that lack recipients.

    `senders` has the sender of each message that has one.
    """

    conversation: str
    speaker: str
    without_sender: list[int]
    without_recipients: list[int]
    senders: list[str]


def speaker_matches(voices: Iterable[Voice], directory: Directory) -> Iterator[Match]:
    """Yield the matches of speakers. In a chat of two, a speaker's match also takes the other's messages to them."""
    chats: dict[str, list[Voice]] = defaultdict(list)
    speakers: dict[str, list[Voice]] = defaultdict(list)
    for voice in sorted(voices, key=lambda voice: voice[:2]):
        chats[voice.conversation].append(voice)
        speakers[voice.speaker.casefold()].append(voice)
    namings = {key: directory.called(some[0].speaker) for key, some in speakers.items() if key not in _ROLES}

    def who(voice: Voice) -> str | None:
        naming = namings.get(voice.speaker.casefold())
        if len(set(voice.senders)) == 1 and len(voice.senders) >= len(voice.without_sender):
            return voice.senders[0]
        return naming.people[0].id if naming and naming.is_sure else None

    pairs = {name: chat for name, chat in chats.items() if name and _is_of_two(chat, list(map(who, chat)))}
    for key, naming in namings.items():
        is_same_everywhere = len(set(map(who, speakers[key]))) == 1 and who(speakers[key][0])
        # Namesakes are asked about chat by chat, since each chat may have another of them.
        for some in [speakers[key]] if is_same_everywhere else [[voice] for voice in speakers[key]]:
            target = who(some[0])
            if not target and not naming:
                continue
            match = Match([], [], target, strength=STRENGTHS[naming.fit if target and naming else Fit.LOOKALIKE])
            _add_sent(match, some, is_everywhere=bool(is_same_everywhere))
            for voice in some:
                chat = pairs.get(voice.conversation, [])
                _add_received(
                    match, voice, [one for one in chat if one != voice and (not target or who(one) != target)]
                )
            if match.unfiled:
                yield match if target or not naming else match._replace(choices=tuple(one.id for one in naming.people))


def _is_of_two(chat: list[Voice], people: list[str | None]) -> bool:
    voices = {person or voice.speaker for voice, person in zip(chat, people, strict=True)}
    return len(voices) == 2 and voices.isdisjoint(_PROGRAMS)


def _add_sent(match: Match, voices: list[Voice], *, is_everywhere: bool) -> None:
    if numbers := [number for voice in voices for number in voice.without_sender]:
        speaker, chat = voices[0].speaker, "" if is_everywhere else voices[0].conversation
        # A message that gives its sender, if only as unresolved text, may be from a namesake.
        where = (f"speaker={speaker}", *([f"conversation={chat}"] if chat else ["sent_by="]))
        match.rules.append(Rule("message", where, "sent_by"))
        match.unfiled.append(Unfiled("message", f"from {speaker.casefold()} {chat}", speaker, numbers))


def _add_received(match: Match, voice: Voice, others: list[Voice]) -> None:
    for other in others:
        if other.without_recipients:
            where = (f"conversation={voice.conversation}", f"speaker={other.speaker}")
            if (rule := Rule("message", where, "recipients")) not in match.rules:
                match.rules.append(rule)
                subject = f"to {voice.speaker.casefold()} {voice.conversation}"
                match.unfiled.append(Unfiled("message", subject, voice.speaker, other.without_recipients))


def _spelt_by(address: str, directory: Directory) -> Naming | None:
    return directory.named_in(split(address.partition("@")[0].replace(".", " ").replace("_", " ")))


def second_addresses(people: Iterable[Person]) -> Iterator[tuple[Person, Person]]:
    """Yield each contact that mail made and that seems to be someone in the address book, with that person."""
    senders = [one for one in people if one.is_from_mail and not is_firm(one)]
    directory = Directory(one for one in people if senders and not one.is_from_mail)
    for sender in senders:
        called, spelt = directory.called(sender.name), _spelt_by(sender.emails[0], directory)
        # A first name is not enough unless the address bears it out.
        naming = called if len(name_words(sender.name)) > 1 else spelt
        is_sure = naming and naming.is_sure and naming.fit >= Fit.SHORTENED
        if naming and is_sure and (not sender.name or (called and naming.people[0] in called.people)):
            yield sender, naming.people[0]
