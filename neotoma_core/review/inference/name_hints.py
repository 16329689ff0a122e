"""What a key's name says about its values, for the cases that the values cannot settle."""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from neotoma_core.model.values.text import slug, unaccented

Hint: TypeAlias = Literal["code", "document", "version", "count", "measure", "phone", "url", "choice"]

_WORDS: dict[Hint, str] = {
    "code": """id ids uid uuid guid identifier code codes ref reference key pin zip zipcode postcode postal postalcode
        plz cp cep iban bic swift isbn issn ean upc gtin asin sku barcode ssn sin nif nie dni cif siret siren ein tin
        imei vin serial passport routing blz cvv cvc otp token password hash ip ext extension plate pmid doi mrn npi
        fips naics last4 bin acct address street apt apartment suite room gate seat username login handle slug
        identifiant codigo clave referencia matricule matricula cedula folio center centre kostenstelle""",
    "document": """order account invoice card ticket policy tracking customer member membership employee student badge
        receipt booking confirmation case claim contract license licence po model part flight transaction user vat
        konto rechnung kunde commande compte facture client pedido cuenta factura cliente tarjeta""",
    "version": "version versions ver release firmware build revision rev semver sdk os section clause chapter",
    "count": """count counts qty quantity cents pence year years age rank index position rating stars score points
        votes views visits calls clicks likes followers steps pages items units days weeks months minutes mins seconds
        secs ms millis bytes px cm mm g mg ml grams calories kcal population epoch timestamp ts unix time at created
        updated modified expires attempts retries guests seats children kids stock errors downloads
        menge stuck jahr alter einwohner quantite annee cantidad edad ano poblacion
        heartrate pulserate bitrate samplerate framerate sortorder displayorder listorder""",
    "measure": """price prices cost costs amount fee fees salary wage pay income revenue profit budget balance rent
        tax tip subtotal total spend spent payment deposit refund discount charge bill fare premium debit credit rate
        usd eur gbp chf dollars euros weight mass distance temperature temp area volume length depth speed latitude
        longitude lat lon lng ratio percent percentage pct hours kg lb lbs km miles mi m meters metres litres liters
        kwh celsius sqm summe saldo miete gehalt umsatz entfernung prix montant cout solde salaire loyer tarif poids
        precio importe monto costo coste salario sueldo peso distancia temperatura temperatur
        msrp rrp mrr arr donation bonus commission expense expenses earnings sales interest principal loan debt fine
        worth valuation margin subsidy allowance dues tuition freight postage wert valeur valor""",
    "phone": """phone phones telephone tel mobile mob cell cellphone fax pager whatsapp landline hotline sms msisdn
        phonenumber handy mobil festnetz portable telefono movil celular tlf
        contactnumber contactno emergencynumber homenumber worknumber officenumber callbacknumber""",
    "url": "url urls uri website websites site web homepage link links domain blog webpage webseite sitio enlace lien",
    "choice": """status tier stage phase priority severity level plan type kind category condition size gender sex
        frequency visibility outcome result channel method mode sentiment urgency risk stufe prioritat kategorie typ
        zustand statut etat etape priorite niveau categorie estado etapa prioridad nivel tipo categoria fase""",
}
_HINTS = {word: hint for hint, words in _WORDS.items() for word in words.split()}

# German joins its words, so these are looked for at the end of one.
_ENDINGS: dict[Hint, tuple[str, ...]] = {
    "phone": ("telefon", "telefonnummer", "telefonnr", "rufnummer", "handynummer", "mobilnummer", "faxnummer", "phone"),
    "code": ("nummer", "nr", "leitzahl", "code", "kennung", "number", "userid", "orderid"),
    "count": ("zahl", "jahr"),
    "measure": ("preis", "betrag", "kosten", "gebuhr", "gewicht", "flache", "price", "amount"),
    "choice": ("status",),
}
_NUMBER = {"number", "numbers", "no", "num", "nr", "nbr", "nummer", "numero"}
_COUNTING = {"num", "n", "nb", "anzahl", "nombre", "count", "cantidad"}
_ORDINALS = {"page", "line", "row", "week", "day", "episode", "season", "track", "sequence", "step", "attempt", "round"}
_QUALIFIER = re.compile(r"_(?:of|per|in|for|by|on)_.*")

_ASKING = re.compile(
    r"is|are|ha(?:s|ve|d)|was|can|should|do|does|did|(?:need|allow|want|require|use)s?|ist|hat|est?|tiene"
)
_FLAG = re.compile(
    r"flag|bool|(?:in)?active|aktiv|actif|activo|(?:en|dis)abled|done|(?:un)?paid|verified|archived|deleted|completed?"
    r"|subscribed|approved|confirmed|published|cancell?ed|visible|hidden|required|valid|available|billable|taxable"
    r"|optin|optout|consent|vip|favou?rite|starred|pinned|newsletter|smoker|churned|bezahlt|erledigt|pagado"
)


def _words(name: str) -> list[str]:
    return _QUALIFIER.sub("", unaccented(slug(name))).split("_")


def _hint_of(word: str) -> Hint | None:
    word = word if word in _HINTS else word.rstrip("0123456789")
    return _HINTS.get(word) or next((hint for hint, ends in _ENDINGS.items() if word.endswith(ends)), None)


@lru_cache(maxsize=4096)
def hint(name: str) -> Hint | None:
    """Return what a name's last meaningful word says: `order_total` is a measure, and `price_id` a code."""
    words = _words(name)
    if re.match(r"(?:number|no|num)_of_", slug(name)) or name.lstrip().startswith("# "):
        return "count"
    if len(words) > 1 and (pair := _HINTS.get("".join(words[-2:]))):
        return pair
    if len(words) > 1 and words[-1] == "value":
        return "measure"
    hints = [_hint_of(word) for word in words if word not in _NUMBER]
    if words[-1] in _NUMBER or words[0] in ("numero", "nr", "no") or re.search(r"#\s*$|\b[nN]°", name):
        return "phone" if "phone" in hints else "count" if _ORDINALS.intersection(words) else "code"
    if words[0] in _COUNTING and len(words) > 1:
        return "phone" if words[-1] in ("tel", "telephone") else "count"
    if words[0] in ("id", "code", "codigo") and len(words) > 1 and hints[-1] not in ("count", "measure"):
        return "code"
    if words[0] == "total" and len(words) > 1:
        hints[0] = None
    # `customer` alone may hold an id, but `customer_orders` says nothing about one.
    return next((one for one in reversed(hints) if one and one != "document"), hints[-1])


@lru_cache(maxsize=4096)
def is_flag(name: str) -> bool:
    """Tell whether a name asks a question that yes or no answers."""
    words = unaccented(slug(name)).split("_")
    if (len(words) > 1 and _ASKING.fullmatch(words[0])) or name.rstrip().endswith("?") or words[-2:] == ["in", "stock"]:
        return True
    return hint(name) != "count" and any(_FLAG.fullmatch("".join(words[start:])) for start in (-1, -2))
