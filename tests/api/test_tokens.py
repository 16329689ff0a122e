from hashlib import sha256

import pytest

from neotoma_core import NeotomaError, NotFound


def test_a_token_is_kept_as_a_hash_and_reaches_no_export(memory, put, tmp_path):
    made = memory.tokens.add("n8n", access="review")
    put("task", title="Order tiles")
    assert (memory.tokens.check(made.token).name, memory.agents.list().items[0].access) == ("n8n", "review")
    assert made.token not in memory.tokens.list().model_dump_json()
    memory.export(log := tmp_path / "log.jsonl")
    assert sha256(made.token.encode()).hexdigest() not in log.read_text("utf-8")
    assert not any(made.token.encode() in file.read_bytes() for file in tmp_path.iterdir() if file.is_file())


def test_one_token_or_all_of_an_agents_can_be_revoked(memory):
    made = [memory.tokens.add(name) for name in ("n8n", "n8n", "n8n", "script")]
    memory.tokens.revoke(made[0].id)
    assert [bool(memory.tokens.check(one.token)) for one in made] == [False, True, True, True]
    assert memory.tokens.revoke("N8N").total == 2
    assert [one.name for one in memory.tokens.list().items] == ["script"]
    with pytest.raises(NotFound):
        memory.tokens.revoke("n8n")


@pytest.mark.parametrize("name", ["owner", " Owner ", "you", "promotion rule", "", "own\u200ber", "x" * 81])
def test_no_token_can_pass_for_the_owner(memory, name):
    with pytest.raises(NeotomaError, match="cannot name a token"):
        memory.tokens.add(name)
    assert not memory.tokens.list().total


def test_only_the_owner_handles_tokens(memory, agent):
    made = memory.tokens.add("n8n")
    for method, *arguments in [("add", "mine"), ("list",), ("revoke", "n8n"), ("check", made.token)]:
        with pytest.raises(NeotomaError, match="Only the owner"):
            getattr(agent.tokens, method)(*arguments)
