from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import pytest

from neotoma_core import NeedsChoice, NeotomaError, NotFound, Preview, Settings, Suggestion
from neotoma_core.api.parts.settings import SettingArguments
from neotoma_core.model import requests
from neotoma_core.results import Kind
from neotoma_core.review.inference.confidence import confidence
from neotoma_core.review.kinds import KINDS
from neotoma_core.review.kinds.base import SuggestionKind, card_key
from neotoma_core.store import edits as writes


def test_the_list_of_kinds_is_the_public_one():
    assert tuple(KINDS) == get_args(Kind)


@pytest.mark.parametrize(
    ("typed", "model"),
    [
        (requests.FieldArguments, requests.FieldEdits),
        (requests.EditArguments, requests.Edits),
        (requests.ProposalArguments, requests.Proposal),
        (SettingArguments, Settings),
    ],
)
def test_typed_arguments_match_the_request_that_checks_them(typed, model):
    expected = {name: field.annotation for name, field in model.model_fields.items() if name != "kind"}
    if "fields" in expected:
        expected["fields"] = dict[str, requests.FieldArguments] | None
    if model is Settings:
        expected = {name: annotation | None for name, annotation in expected.items()}
        # Folders may be given in more forms than the one in which they are kept.
        expected["excluded_folders"] = Sequence[str | Path] | str | None
    assert typed.__annotations__ == expected


def test_a_kind_needs_only_its_class_and_its_place_in_the_list(memory, only, monkeypatch):
    class Finish(SuggestionKind):
        def find_in(self, reader, lens):
            if lens.type == "task" and reader.live("Pack").snapshot.fields["status"] != "done":
                about = {"title": "Finish packing", "reason": "", "impact": 1, "confidence": confidence(1, 1, 1, 1)}
                yield Suggestion(**card_key("conflict", lens, "Pack"), **about)

        def preview(self, reader, card, edits):
            return Preview(title=card.title, entities=1)

        def apply(self, approval, card, edits):
            approval.log(card)
            return writes.correct(approval.writer, "Pack", "status", "done")

    monkeypatch.setitem(KINDS, "conflict", Finish())
    memory.store([{"entity_type": "task", "title": "Pack", "status": "open"}])
    card = only()
    assert memory.review.preview(card.id).title == "Finish packing"
    with pytest.raises(NeotomaError, match="cannot be edited"):
        memory.review.approve(card.id, name="other")
    receipt = memory.review.approve(card.id)
    assert memory.get("Pack").fields["status"] == "done"
    assert [one.title for one in memory.review.decisions().items] == ["Finish packing"]
    memory.undo(receipt.change_id)
    assert only().id == card.id


def test_a_name_that_fits_two_suggestions_asks_which(memory):
    memory.store([{"entity_type": kind, "name": "Oak", "colour": "red"} for kind in ("contact", "company")])
    with pytest.raises(NeedsChoice) as refusal:
        memory.review.approve("colour")
    assert refusal.value.details["argument"] == "suggestion_id"
    assert set(refusal.value.details["choices"]) == {card.id for card in memory.review.pending().items}


def test_a_refusal_has_a_code_and_keeps_its_command_out_of_the_cause(memory, people, only):
    people("colour", ["red"])
    card = only()
    memory.review.reject(card.id)
    with pytest.raises(NeotomaError) as refusal:
        memory.review.approve(card.id)
    assert (refusal.value.code, refusal.value.details) == ("already_rejected", {"suggestion_id": card.id})
    assert "neotoma review reopen" in refusal.value.fix
    assert "neotoma" not in refusal.value.cause
    with pytest.raises(NotFound) as missing:
        memory.review.get("size")
    assert missing.value.code == "no_suggestion"
