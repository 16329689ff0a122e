"""What stands around a person's or a firm's name: titles, legal forms and asides.

A list is as long as its use allows. "Don" and "AB" are surely a title and a legal form only at the edge of a name.
"""

import re

from neotoma_core.model.values.text import word_set

_ADDRESS = word_set("mr mrs ms dr prof")
TITLES = _ADDRESS | {"the"}
"""What may be left out wherever it stands, when names are compared."""
LEADING_TITLES = _ADDRESS | word_set(
    "miss mx rev sir dame doctor professor herr herrn frau mme mlle madame monsieur sr sra srta"
    " senor senora senhor senhora don dona dra sig signor signora dott dhr mevr meneer mevrouw pan pani shri smt"
)
"""Forms of address, which stand before a person's name and are no part of it."""

_FORMS = word_set("ltd limited llc inc plc corp gmbh")
LEGAL_FORMS = _FORMS | word_set("ag co corporation sa sl bv")
"""What may be left out wherever it stands, when names are compared."""
LEGAL_FORMS_IN_PAYMENTS = _FORMS | word_set("llp pty sarl sas srl spa ltda lda aps")
"""What is no evidence of who has paid. None has two letters, which may be a payer's initials."""
FINAL_LEGAL_FORM = re.compile(
    rf"(?i)[ ,]+(?:{'|'.join(sorted(_FORMS))}|llp|pty|pvt|ag|kg|sarl|sas|ab|oy"
    r"|s\.?a|s\.?l|s\.?r\.?l|b\.?v|n\.?v)\.?$"
)

QUOTED = re.compile(r'["“„«](?P<quoted>[^"“”«»]*)["”“»]')
ASIDE = re.compile(rf"\([^()]*\)|{QUOTED.pattern}")
"""A remark in brackets, or a nickname in quotes."""
