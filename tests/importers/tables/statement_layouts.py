"""Invented statements in many layouts, languages and conventions, each with the payments that it holds."""

import csv
import io
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate, groupby
from random import Random

# Date, text, amount, out, in, sign, balance, fee, currency, account; and the marks of out and in.
LANGUAGES = (
    "Date|Description|Amount|Debit|Credit|Type|Balance|Fee|Currency|Account|DR|CR",
    "Buchungstag|Verwendungszweck|Betrag|Soll|Haben|S/H|Saldo|Gebühr|Währung|Konto|S|H",
    "Könyvelés|Közlemény|Érték|Terhelés|Jóváírás|Irány|Egyenleg|Díj|Deviza|Számla|T|J",
    "İşlem Tarihi|Açıklama|Miktar|Borç|Alacak|B/A|Bakiye|Masraf|Döviz|Hesap|B|A",
    "Ημερομηνία|Περιγραφή|Αξία|Χρέωση|Πίστωση|Πρόσημο|Υπόλοιπο|Έξοδα|Νόμισμα|Λογαριασμός|Χ|Π",
    "Tanggal|Keterangan|Jumlah|Keluar|Masuk|Jenis|Sisa|Biaya|Mata uang|Rekening|keluar|masuk",
)
SHOPS = ("Corner Bakery", "Nordlys Kaffe", "Apteka Zdrowie", "Ferry Line", "Libreria Sole", "Garage Petit", "Kiosk Ost")
DATES = ("%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y%m%d", "%d %b %Y", "%d-%b-%y", "%Y/%m/%d 09:30")
IBANS = ("NO9386011117947", "FI2112345600000785")


def statement(seed):
    """Return a statement's text, its payments as (day, amount, text), and how many balances it states."""
    dice = Random(seed)
    names = dice.choice(LANGUAGES).split("|")
    style = dice.choice(("signed", "signed", "sides", "marked"))
    balances = dice.choice(("every", "every", "daily", "shuffled", "fee", "accounts", None))
    balances = balances or ("every" if style == "marked" else None)
    is_comma, pattern, minus = dice.random() < 0.5, dice.choice(DATES), dice.choice(("-{}", "-{}", "{}-", "({})"))
    grouping = dice.choice(("", ","))

    def spelt(value):
        digits = format(abs(value), f"{grouping}.2f").translate(str.maketrans(",.", ".,") if is_comma else {})
        return minus.format(digits) if value < 0 else digits

    count = dice.randint(8, 30)
    days = [date(2026, 3, 13) + timedelta(days) for days in accumulate(dice.choice((0, 1, 3)) for _ in range(count))]
    cents = [dice.randint(20_000, 300_000) if n % 5 == 2 else -dice.randint(100, 20_000) for n in range(count)]
    totals, rows = dict.fromkeys(IBANS, Decimal(dice.randint(0, 500_000)) / 100), []
    totals[IBANS[1]] += 7777
    for n, (day, amount) in enumerate(zip(days, (Decimal(one) / 100 for one in cents), strict=True)):
        fee, account = Decimal("0.75") * (balances == "fee" and n % 3 == 1), IBANS[balances == "accounts" and n % 2]
        totals[account] += amount - fee
        text = f"{dice.choice(SHOPS)} {n}"
        cells = {0: day.strftime(pattern), 1: text, 8: "SEK"}
        if style == "sides":
            cells |= {3: spelt(-amount) * (amount < 0), 4: spelt(amount) * (amount > 0)}
        else:
            cells |= {2: spelt(amount)} if style == "signed" else {2: spelt(abs(amount)), 5: names[10 + (amount > 0)]}
        is_stated = balances != "daily" or day not in days[n + 1 :]
        cells |= {6: spelt(totals[account]) * is_stated} if balances else {}
        cells |= {7: spelt(fee)} if balances == "fee" else {9: account} if balances == "accounts" else {}
        rows.append(((day.isoformat(), amount, text), cells))
    if balances == "shuffled":
        groups = [[*group] for _, group in groupby(rows, key=lambda row: row[0][0])]
        rows = [row for group in groups for row in dice.sample(group, len(group))]
    rows = rows[:: dice.choice((1, -1))]
    blocks = [[0], [1], [2, 3, 4], [5], [6], [7], [9], *[[8]] * (dice.random() < 0.4)]
    order = [at for block in dice.sample(blocks, len(blocks)) for at in block if at in rows[0][1]]
    out = io.StringIO()
    writer = csv.writer(out, delimiter=dice.choice(";\t" if is_comma else ",;|"))
    if dice.random() < 0.4:
        writer.writerows([["Fjordbank"], ["Perioode", days[0].strftime(pattern), days[-1].strftime(pattern)], []])
    if dice.random() < 0.8:
        writer.writerow([names[at] for at in order])
    writer.writerows([cells[at] for at in order] for _, cells in rows)
    if dice.random() < 0.3:
        writer.writerows([[], ["Fjordbank ASA, Postboks 12"]])
    return out.getvalue(), [payment for payment, _ in rows], sum(bool(cells.get(6)) for _, cells in rows)
