import sys

import pytest


def test_settings_are_saved_and_an_empty_value_puts_back_the_default(cli, memory):
    cli("settings", "set", "auto_promote=yes", "promote_min_entities=3")
    assert cli("settings").row("auto_promote").split() == ["auto_promote", "true", "saved"]
    assert cli("settings", "set", "promote_min_entities=").row("min_entities").split()[1:] == ["10", "default"]
    assert memory.settings.get().auto_promote


def test_a_setting_that_the_environment_overrides_says_so(cli, monkeypatch):
    monkeypatch.setenv("NEOTOMA_LLM_MODEL", "large")
    saved = cli("settings", "set", "llm_model=small")
    assert saved.row("llm_model").split()[1:] == ["large", "NEOTOMA_LLM_MODEL"]
    assert "NEOTOMA_LLM_MODEL overrides" in saved.err


@pytest.mark.parametrize(
    ("pair", "clue"),
    [("auto_promot=true", "Use auto_promote"), ("promote_min_entities=0", "1"), ("timezone=Mars", "Europe/Berlin")],
)
def test_one_bad_setting_saves_none(refused, memory, pair, clue):
    assert clue in refused("settings", "set", "llm_model=small", pair)
    assert memory.settings.get().llm_model is None


def test_a_setting_without_a_value_is_a_usage_error(cli):
    assert cli("settings", "set", "auto_promote").status == 2


def test_embeddings_without_their_extra_warn_at_once(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "embeddings extra" in cli("settings", "set", "embeddings=some/model").err
