"""What address books, banks and task lists call their columns in English, German, French and Spanish."""

import re
import unicodedata
from functools import lru_cache

from neotoma_core.importers.tables.cells.numbers import currency_of

_UNIT = re.compile(
    r"(.+?)(?:\s*[(\[]\s*(?:in |en )?(\S{1,5})\s*[)\]]|[ _/](?:in |en )?(\w{3}|euros?)|\s*([€£$]))", re.I
)
_UMLAUTS = re.compile(r"(?<=[aou])e")


@lru_cache(maxsize=4096)
def unit_of(header: str) -> tuple[str, str | None]:
    """Part a header such as `Withdrawals (SGD)` into its name and its currency."""
    if len(header) <= 100 and (found := _UNIT.fullmatch(header.rstrip(":* "))):
        unit = next(filter(None, found.groups()[1:]))
        if currency := "EUR" if unit.lower() in ("euro", "euros") else currency_of(unit) or currency_of(unit.upper()):
            return found[1], currency
    return header, None


@lru_cache(maxsize=4096)
def word(text: str) -> str:
    """Return the form in which headers compare: `Währung`, `WAEHRUNG` and `wahrung:` are one word."""
    return _UMLAUTS.sub("", "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text[:200].casefold()))))


def words(listed: str) -> tuple[str, ...]:
    """Return the words of a list with commas between them."""
    return tuple(map(word, listed.split(",")))


def _roles(**roles: str) -> dict[str, tuple[str, int]]:
    return {one: (role, rank) for role, listed in roles.items() for rank, one in enumerate(words(listed))}


# A role is a field's name, unless the type's module in `exports` gives it a meaning. The likeliest header comes first.
_ROLES = {
    "contact": _roles(
        name="""name, display name, anzeigename, vollständiger name, nom complet, nom à afficher, nom affiché,
            nombre completo, nombre mostrado, nombre para mostrar, nombre y apellidos, apellidos y nombre,
            nom et prénom, nom prénom, prénom et nom, prénom nom, vor- und nachname, name vorname, full name""",
        first="""first name, given name, first, given, forename, vorname, prénom, voornaam, nombre, nombre de pila,
            fname""",
        middle="middle name, additional name, middle, weitere vornamen, deuxième prénom, segundo nombre",
        last="""last name, family name, last, family, surname, nachname, familienname, nom de famille, nom, achternaam,
            apellidos, apellido, primer apellido, apellido 1, apellido paterno, lname""",
        second_last="segundo apellido, apellido 2, apellido materno",
        company="""organization 1 name, firma, unternehmen, société, entreprise, empresa, organización, compañía,
            company, organization, works at, arbeitgeber, employeur, sté""",
        role="""organization 1 title, organization title, beruf, arbeitstitel, profession, fonction, poste, cargo,
            puesto""",
        birthday="""geburtstag, geburtsdatum, date de naissance, anniversaire, cumpleaños, fecha de nacimiento,
            birthday, birth date, date of birth, dob, bday, born, geboren, geboren am, date naissance, naissance, né le,
            né(e) le, fecha nacimiento, nacimiento""",
        address="address 1 formatted, adresse, anschrift, dirección, address, adresse postale, domicilio",
        street="street, street address, straße, straße und hausnummer, straße nr, rue, calle",
        house="house number, hausnummer, hausnr",
        postcode="postcode, postal code, zip, zip code, plz, postleitzahl, code postal, cp, código postal",
        city="city, town, ort, wohnort, stadt, ville, commune, ciudad, localidad, población",
        region="state, county, province, bundesland, provincia",
        country="country, land, pays, país",
        notes="notizen, notiz, bemerkungen, remarques, notas, bemerkung, anmerkungen, remarque, observaciones",
    ),
    "transaction": _roles(
        date="""date, transaction date, buchungstag, buchungsdatum, buchung, datum, belegdatum, date opération, dateop,
            fecha, fecha operación, f operación, started date, booking date, posted date, post date, posting date,
            date posted, date processed, date de comptabilisation, date comptable, fecha contable, completed date,
            value date, wertstellung, valuta, valutadatum, wertstellungsdatum, date valeur, dateval, fecha valor,
            f valor, fecha de valor, fecha movimiento, date de transaction, transaktionsdatum, umsatzdatum,
            effective date, date de début, datum des beginns, fecha de inicio, wertstellung (valuta)""",
        amount="""amount, transaction amount, betrag, umsatz, buchungsbetrag, montant, montant opération, importe,
            importe operación, monto, cantidad, bedrag, value, gross, brutto, brut, avant commission, bruto""",
        fee="fee, gebühr, commission, frais, comisión, tarifa",
        state="balance impact, auswirkung auf guthaben, state, status, état, statut, estado",
        money_out="""debit, withdrawal, money out, paid out, outflow, soll, belastung, ausgang, ausgabe, cargo, debe,
            débito, retiro, expense, spent, amount paid, spending, cost, kosten, dépense, coût, gasto, coste""",
        money_in="""credit, deposit, money in, paid in, inflow, haben, gutschrift, eingang, einnahme, abono, haber,
            crédito, ingreso, income, earned, recette, revenu""",
        sign="""dr/cr, cr/dr, d/c, s/h, soll/haben-kennzeichen, af bij, sens, credit debit indicator, transaction type,
            type, kind, typ, art, umsatztyp, umsatzart, tipo, type opération, direction, in/out, ein/aus""",
        currency="currency, currency code, ccy, währung, devise, monnaie, moneda, divisa",
        account="""account, account name, auftragskonto, iban auftragskonto, konto, compte, numéro de compte, cuenta,
            número de cuenta, card no, card number, card, karte, kartennummer, accountnum, rekening""",
        number="account number, account no, kontonummer, iban, kontonummer/iban",
        description="""description, transaction description, details, transaction details, narrative, narration,
            particulars, memo, payment reference, buchungstext, verwendungszweck, beschreibung, vorgang, vwz, libellé,
            libellé opération, label, intitulé, concepto, descripción, movimiento, detalle, omschrijving,
            détail de l'écriture, nature de l'opération, notifications, mededelingen, descripción movimiento""",
        counterparty="""name/description, naam/omschrijving, counterparty, counter party, payee, merchant,
            merchant name, partner name, beneficiary, empfänger/auftraggeber, auftraggeber/zahlungsempfänger,
            auftraggeber/empfänger, empfänger, zahlungsempfänger, zahlungsempfänger*in, auftraggeber/begünstigter,
            begünstigter/zahlungspflichtiger, begünstigter/auftraggeber, name zahlungsbeteiligter, bénéficiaire, tiers,
            beneficiario, comercio""",
        payer="payer, payer name, zahlungspflichtige*r, auftraggeber",
        balance="""balance, running balance, closing balance, saldo, kontostand, saldo nach buchung, solde,
            saldo disponible, disponible, account balance, resulting balance, guthaben""",
        id="""transaction id, fitid, transaktions-id, transaktionscode, id de transaction, numéro de transaction,
            id de transacción, transferwise id""",
    ),
    "task": _roles(
        title="""task, task name, to do, aufgabe, tâche, tarea, title, subject, titel, betreff, titre, objet, título,
            asunto, card name, tasks, to dos, aufgaben, tâches, tareas, action item, zu erledigen, à faire,
            por hacer, tareas pendientes""",
        status="status, statut, état, estado",
        done="""done, completed, due complete, erledigt, terminé, terminée, fait, hecho, completada, completado,
            complete, finished, is done, is completed, checked, fertig, faite, hecha, terminada, realizada""",
        done_at="completed at, completed on, date completed, completion date, erledigt am, terminé le, completada el",
        due_date="""due date, due, deadline, fällig, fällig am, fälligkeit, fälligkeitsdatum, frist, échéance,
            date d'échéance, date limite, vencimiento, fecha de vencimiento, fecha límite, due by, by when,
            target date, bis wann,
            fällig bis, zu erledigen bis, pour le, avant le, para el, para cuándo""",
        priority="priority, priorität, priorité, prioridad",
        project="projects, board name, projekt, projet, proyecto",
        assignee="zuständig, verantwortlich, zugewiesen an, responsable, assigné à, asignado a",
        tags="schlagwörter, kategorien, étiquettes, etiquetas",
        notes="card description, notizen, beschreibung, remarques, notas, descripción",
        observed_at="""last modified, modified, modified at, date modified, updated, updated at, last updated,
            last edited time, geändert, geändert am, zuletzt geändert, modifié le, modificado, última modificación""",
    ),
}


# Words too vague to show a table's type. They count once it is known, for a role that no other column has.
_VAGUE_ROLES = {
    "contact": _roles(
        name="contact, person, who, client, customer, kontakt, wer, kunde, personne, qui, contacto, persona, cliente",
    ),
    "transaction": _roles(
        date="day, when, paid on, tag, wann, jour, quand, día, cuándo",
        amount="sum, total, price, summe, preis, somme, prix, suma, precio, valor",
        money_out="out, paid, aus, sortie, sorties, salida, salidas",
        money_in="in, received, ein, entrée, entrées, entrada, entradas",
        description="""item, what, what for, purpose, text, title, bezeichnung, zweck, wofür, was, posten,
            artikel, désignation, objet, motif, article, quoi, artículo, motivo, qué""",
        counterparty="store, shop, vendor, paid to, geschäft, laden, händler, magasin, commerçant, tienda",
    ),
    "task": _roles(
        title="""what, item, action, activity, chore, job, text, content, description, was, aktion, tätigkeit,
            beschreibung, quoi, activité, qué, acción, actividad, descripción""",
        due_date="when, by, date, termin, wann, bis, datum, quand, délai, cuándo, fecha, plazo",
        assignee="who, owner, responsible, wer, bearbeiter, qui, quién, encargado, encargada",
    ),
}
# Where no balance shows which column is the amount or which way money goes, these count within any header.
_HINTS = _roles(
    amount="""belopp, beløb, beløp, summa, määrä, upphæð, importo, valor, kwota, částka, összeg, iznos, tutar, сумма,
        сума, ποσό, 金额, 金額, 금액""",
    money_out="debet, debito, uttag, addebiti, uscite, obciążenia, расход, 支出, 出金, 출금",
    money_in="kredit, credito, insättning, accrediti, entrate, uznania, приход, 收入, 入金, 입금",
)
_SHORT_FORMS = {
    "addr": "address", "amt": "amount", "acct": "account", "bal": "balance", "desc": "description", "dt": "date",
    "descr": "description", "txn": "transaction", "trx": "transaction", "trans": "transaction",
    "prio": "priority", "erl": "erledigt", "org": "organization",
}  # fmt: skip
_PRECEDENCE = ("balance", "fee", "date", "money_out", "money_in", "amount", "currency", "account", "number", "sign",
               "state", "description", "counterparty")  # fmt: skip
_FILLERS = words("of, the, de, del, du, la, le, l, d, der, des, total, ttc")
# Brackets that only say how a column is filled. Others, as in `Name (spouse)`, change what it means.
_MANNER = re.compile(r"(?i)[(\[](?:[\w✓+-]{1,4}(?:[/.-][\w-]{1,4}){1,2}|\W{1,3}|[xes]|opt\w*\.?|required)[)\]]")


@lru_cache(maxsize=4096)
def role_of(header: str, entity_type: str) -> tuple[str, int] | None:
    """Return what a header stands for in a table of one type, and its rank among the headers that do."""
    return _role_among(_ROLES.get(entity_type, {}), header, entity_type)


def hint_of(cell: str) -> str:
    """Return what a word for an amount or its direction stands for, in a language whose other headers are unknown."""
    return _HINTS.get(word(cell), ("", 0))[0]


@lru_cache(maxsize=4096)
def role_within(header: str) -> str:
    """Return what a statement's header stands for by any word in it, as `Billing amount` and `Rechnungsbetrag` do."""
    if found := role_of(header, "transaction"):
        return found[0]
    known = _ROLES["transaction"] | _HINTS
    parts = [*map(word, re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:100])))]
    # Korean, Japanese and Chinese put no spaces between words.
    roles = {
        role
        for one, (role, _) in known.items()
        if any(
            part == one or (part.endswith(one) and len(one) > 4) or (one >= "\u1100" and one in part) for part in parts
        )
    }
    if roles >= {"money_out", "money_in"}:
        return "amount"
    return next((role for role in _PRECEDENCE if role in roles), "")


def vague_role_of(header: str, entity_type: str) -> tuple[str, int] | None:
    """Return what a header such as `What` or `Who` would stand for in a table of one type, and its rank."""
    return _role_among(_VAGUE_ROLES.get(entity_type, {}), header, entity_type)


def _statement_role(header: str) -> tuple[str, int] | None:
    """Return the role of a header that is made of known words, as `Debit/Credit` and `Deposit Amt.` are."""
    roles = _ROLES["transaction"]
    parts = [_SHORT_FORMS.get(word(part), word(part)) for part in re.findall(r"[^\W_]+", header)]
    parts = [part for part in parts if part not in _FILLERS or part == "total"]
    singles = [roles.get(part) or roles.get(part[:-1] * part.endswith(("s", "n"))) for part in parts if part != "or"]
    sides = [found for found in singles if found and found[0].startswith("money_")]
    if len(singles) == len({role for role, _ in sides}) == 2:
        return "sign", 0
    return sides[0] if len(sides) == 1 == len(parts) - parts.count("amount") else roles.get("".join(parts))


def _role_among(roles: dict[str, tuple[str, int]], header: str, entity_type: str) -> tuple[str, int] | None:
    if word(header) in roles or not roles or len(header) > 100:
        return roles.get(word(header))
    if entity_type == "transaction":
        # Some banks cut a payment's text into `VWZ1` to `VWZ14`, and a repeated header has a number too.
        header = unit_of(header)[0]
        if found := roles.get(word(header).rstrip("0123456789")):
            return found
        if roles is _ROLES[entity_type] and (found := _statement_role(header)):
            return found
    if " / " in header:
        either = {found for one in header.split(" / ") if (found := _role_among(roles, one, entity_type))}
        if len({name for name, _ in either}) == 1 and len(either) > 1:
            return min(either)[0], min(either)[1] + len(roles)
    parts = re.findall(r"([^\W_]+)(\.?)", _MANNER.sub("", header))
    parts = [(_SHORT_FORMS.get(word(part), word(part)), dot) for part, dot in parts]
    for kept in (parts, [(part, dot) for part, dot in parts if part not in _FILLERS]):
        if found := roles.get("".join(part for part, _ in kept)):
            # A plain header comes before one that had to be worked out.
            return found[0], found[1] + len(roles)
    if len(parts) > 4 or sum(len(part) for part, _ in parts) < 3 or not any(dot for _, dot in parts):
        return None
    # A dot cuts a word short, as in `Geb.-Datum`. That counts if all that it may stand for mean the same.
    pattern = re.compile("".join(re.escape(part) + ".*" * len(dot) for part, dot in parts))
    fitting = [role for known, role in roles.items() if pattern.fullmatch(known)]
    return (fitting[0][0], fitting[0][1] + len(roles)) if len({name for name, _ in fitting}) == 1 else None
