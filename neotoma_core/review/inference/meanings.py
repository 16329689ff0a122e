"""What the names of two fields, or of two types, say about whether they mean the same. Values have the first word."""

import re
from enum import IntEnum
from functools import lru_cache

from neotoma_core.model.values.text import slug, unaccented, word_set


class Relation(IntEnum):
    """How two names stand to each other."""

    OPPOSED = 0
    """They differ in just what tells two things apart, as `home_phone` and `work_phone` do."""
    DIFFERENT = 1
    """Both are everyday words, and no synonyms."""
    UNKNOWN = 2
    RELATED = 3
    """One says more than the other, as `purchase_price` beside `price`."""
    SAME = 4


# A line is one meaning. A line of one word keeps that word from being taken for another.
_FIELD_WORDS = """price cost fee charge amount paid
    price cost fee premium rate
    quote estimate
    customer client
    supplier vendor seller shop store retailer merchant bought_from purchased_from
    provider supplier insurer carrier
    owner belongs_to owned_by holder held_by keeper
    maker make manufacturer brand made_by
    author writer written_by
    teacher tutor instructor taught_by coach
    doctor physician gp prescriber prescribed_by
    vet veterinarian
    expiry expires valid_until valid_to valid_till valid_through good_until use_by best_before
    expiry ends until
    start begin since commenced
    effective_from valid_from
    finished completed done ended
    bought purchased acquired
    birthday born birth dob
    due deadline next
    location place where kept stored venue site
    status state stage
    kind type category
    quantity count how_many
    dose dosage
    frequency how_often interval
    rating score stars
    notes comment remark memo
    colour color
    phone telephone mobile cell
    website url link homepage site
    registration plate number_plate licence_plate license_plate rego
    mileage odometer
    duration length
    servings serves portions
    allergy allergic_to
    anniversary
    deposit
    refund
    discount
    tax
    balance
    budget
    weight
    height
    distance
    temperature
    age
    year"""
_TYPE_WORDS = """vehicle car automobile auto van truck
    bike bicycle
    pet animal
    equipment tool gear machine kit
    appliance device gadget equipment machine
    medication medicine drug prescription med
    insurance policy insurance_policy cover
    subscription membership
    certificate qualification certification credential licence license
    measurement reading metric
    workout exercise training_session
    trip journey travel holiday vacation
    film movie
    recipe dish
    property house home apartment flat
    job gig work_order commission
    lesson class course
    vaccination vaccine immunisation immunization jab
    gift present
    customer client
    supplier vendor
    student pupil
    loan debt
    place location venue
    book
    album
    game
    wine"""
_OPPOSITES = """to/from in/out debit/credit income/expense bought/sold buy/sell purchase/sale lent/borrowed start/end
    lender/borrower sent/received start/finished opened/closed arrival/departure arrived/left deposit/withdrawal
    born/died mother/father buyer/seller payer/payee given/received asset/liability gross/net left/right won/lost"""
_QUALIFIERS = word_set(
    "former previous prev old original first second other alt backup emergency min max minimum maximum target"
    " planned expected actual created updated modified"
)
_FILLERS = word_set("number no num nr nbr id ref reference code date day on at of the name last is")
_STARTS = re.compile(
    r"(?:^|_)(?:from|since|start|begin|effective|issued|ab|von|seit|debut|depuis|desde|inicio|dal|vanaf)"
)
_ENDS = re.compile(r"(?:^|_)(?:until|till|end|expir|due|renew|bis|ablauf|fin|jusqu|hasta|venc|caduc|scad|tot$|to$)")
_DIRECTIONS = word_set("to from by for with")
_SHORT = {"qty": "quantity", "amt": "amount", "tel": "telephone", "reg": "registration", "exp": "expiry"}
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ments?|ings?|ies|ied|als?|e[sd]|(?<!s)s|[ey])$")


def _words(name: str) -> list[str]:
    return [_SHORT.get(word, word) for word in unaccented(slug(name)).split("_")]


def _stems(name: str) -> list[str]:
    return [_ENDING.sub("", word) for word in _words(name) if word not in _FILLERS]


def _meanings(lines: str) -> dict[str, set[int]]:
    found: dict[str, set[int]] = {}
    for number, line in enumerate(lines.splitlines()):
        for name in line.split():
            found.setdefault("".join(_stems(name)), set()).add(number)
    return found


_MEANINGS = {False: _meanings(_FIELD_WORDS), True: _meanings(_TYPE_WORDS)}
_OPPOSED = [tuple(_stems(word)[0] for word in pair.split("/")) for pair in _OPPOSITES.split()]


def are_start_and_end(one: str, other: str) -> bool:
    """Tell whether one of two dates is named as the start of something, and the other as an end."""
    names = "_".join(_words(one)), "_".join(_words(other))
    return any(_STARTS.search(a) and _ENDS.search(b) and not _ENDS.search(a) for a, b in (names, names[::-1]))


@lru_cache(maxsize=16_384)
def relation(one: str, other: str, *, of_types: bool = False) -> Relation:
    """Return how two names stand to each other."""
    meanings, ours, theirs = _MEANINGS[of_types], _stems(one), _stems(other)

    def alike(a: str, b: str) -> bool:
        return a == b or not meanings.get(a, set()).isdisjoint(meanings.get(b, ()))

    if not (ours and theirs):  # A bare `date` or `number` may be any.
        return Relation.OPPOSED if _QUALIFIERS & {*_words(one), *_words(other)} else Relation.UNKNOWN
    if alike("".join(ours), "".join(theirs)):
        return Relation.SAME
    differing, only = set(_words(one)) ^ set(_words(other)), (set(ours) - set(theirs), set(theirs) - set(ours))
    if any(word in _QUALIFIERS or any(map(str.isdigit, word)) for word in differing):
        return Relation.OPPOSED
    if any(a in here and b in there for a, b in _OPPOSED for here, there in (only, only[::-1])):
        return Relation.OPPOSED
    turned = all(_DIRECTIONS & side for side in only)
    ours, theirs = ([stem for stem in side if stem not in _DIRECTIONS] or side for side in (ours, theirs))
    left = [a for a in ours if not any(alike(a, b) for b in theirs)]
    right = [b for b in theirs if not any(alike(a, b) for a in ours)]
    if not left and not right:
        return Relation.OPPOSED if turned else Relation.SAME
    if len(left) < len(ours):
        return Relation.OPPOSED if left and right else Relation.RELATED
    shorter, longer = sorted(("".join(ours), "".join(theirs)), key=len)
    if len(shorter) > 3 and (longer.endswith(shorter) or longer.startswith(shorter)):
        return Relation.RELATED
    return Relation.DIFFERENT if shorter in meanings and longer in meanings else Relation.UNKNOWN
