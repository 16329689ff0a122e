"""Tells the mails of a mailbox that its owner did not keep or never sent."""

import re

from neotoma_core.importers.mail.headers import Headers

# Takeout writes Gmail's own labels in the account's language, and marks them in no other way.
_LABELS = {
    "spam": "spam|junk|спам|迷惑メール|垃圾邮件|垃圾郵件|스팸함?|skräppost|roskaposti|søppelpost|thư rác",
    "trash": "trash|bin|papierkorb|corbeille|papelera|cestino|lixeira|lixo|prullenbak|kosz|koš|корзина|кошик|ゴミ箱"
    "|已删除邮件|垃圾桶|휴지통|papperskorg(?:en)?|papirkurv|roskakori|çöp kutusu|thùng rác|sampah",
    "drafts": "drafts?|entw[uü]rfe?|brouillons?|borrador(?:es)?|bozz[ae]|rascunhos?|concepten|wersje robocze|koncepty"
    "|черновики?|чернетки|下書き|草稿|임시보관함|utkast|kladder|luonnokset|taslaklar|thư nháp",
}
_LABEL = re.compile(r'"[^"]*"|[^,\s][^,]*')
_EXPUNGED = re.compile(r"(?i)[0-9a-f]{3}[89a-f]")


def discarded_as(headers: Headers) -> str:
    """Return `spam`, `trash` or `drafts` for such a mail, else nothing."""
    labels = [one.strip().lower() for one in _LABEL.findall(headers.text("x-gmail-labels"))]
    for kind, names in _LABELS.items():
        if any(re.fullmatch(names, label) for label in labels):
            return kind
    # Thunderbird and mutt leave a deleted mail in the file until they compact it.
    is_deleted = _EXPUNGED.fullmatch(headers.text("x-mozilla-status")) or re.fullmatch(
        "[AFT]*D[AFT]*", headers.text("x-status")
    )
    return "trash" if is_deleted else ""
