"""Refs whose text was given before its entity existed, or that lead nowhere."""

import pytest


@pytest.mark.parametrize("linked", [False, True])
def test_invoice_is_the_same_invoice_once_its_issuer_is_known(memory, put, linked):
    first = put("invoice", number="204", issuer="Slate")
    company = put("company", name="Slate Roofing" if linked else "Slate")
    if linked:
        memory.link_text("invoice", "issuer", "Slate", company)
    assert put("invoice", number="204", issuer="Slate", status="paid") == first


def test_payments_from_before_their_contact_are_not_left_out_in_silence(memory, put):
    put("transaction", amount=-1, counterparty="Ida")
    ida = put("contact", name="Ida")
    put("transaction", amount=-2, counterparty="Ida")
    found = memory.find("transaction", linked_to=ida)
    assert found.total + found.unreadable == 2


def test_link_to_the_wrong_type_says_so(memory, put, refused):
    put("contact", name="Ida")
    put("task", title="Pack")
    assert "project" in refused(memory.link, "Pack", "project", "Ida")


def test_preserved_id_of_nothing_can_be_filtered_on(memory, put):
    task = put("task", title="Pack", project="ent_0000000000000000")
    assert [one.id for one in memory.find("task", ["project=ent_0000000000000000"]).items] == [task]
