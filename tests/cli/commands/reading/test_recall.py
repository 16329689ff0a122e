import pytest

from neotoma_core import NeotomaError
from neotoma_core.recall.embeddings import embedder


@pytest.fixture
def say(put):
    return lambda text: put("message", conversation="Chat", speaker="Ana", text=text, sent_at="2025-03-01T09:00:00Z")


def test_evidence_is_the_answer_and_notes_go_to_standard_error(cli, memory, put):
    for n in range(20):
        put("task", title=f"Pack box {n}", due_date="2025-03-13" if n else "2025-03-20")
    expected = memory.recall("tasks due before Friday", 300, now="2025-03-12")
    line = ("recall", "tasks", "due", "before", "Friday", "--budget", 300, "--now", "2025-03-12")
    assert cli(*line) == (0, expected.text + "\n", expected.notes[0] + "\n")
    assert cli(*line, "--json").json == expected.model_dump(mode="json")
    assert expected.query.total == 19


def test_strategy_is_passed_on_and_control_characters_are_shown(cli, say):
    say("The boiler \x1b[2J leaks\n\tbadly")
    run = cli("recall", "boiler", "--strategy", "similar")
    assert "Ana: The boiler \\x1b[2J leaks\n> \tbadly\n" in run.out
    assert "BM25" in run.err


def test_no_evidence_is_the_answer(cli):
    assert cli("recall", "boiler") == (0, "No evidence was found.\n", "")


def test_bad_input_is_refused(cli, refused):
    assert "Ask it in a sentence" in refused("recall", " ")
    assert "now" in refused("brief", "--now", "soon")
    assert "1,000,000" in refused("recall", "boiler", "--budget", 10**7)
    assert "thm_9" in refused("themes", "thm_9")
    assert cli("recall", "boiler", "--strategy", "luck").status == cli("brief", "--budget", 0).status == 2


def test_brief_sent_to_a_file_is_the_brief_in_utf8_on_any_console(spawn, memory, put):
    put("preference", name="Café", value="北京 \t tea")
    out, err = spawn("brief", "--now", "2025-03-12", "--budget", "900", PYTHONIOENCODING="ascii").communicate()
    assert (out.decode().replace("\r\n", "\n"), err) == (memory.brief(900, now="2025-03-12").text, b"")
    assert "北京" in out.decode()


def test_consolidation_reports_progress_and_gives_themes_to_open(cli, say):
    said = say("The boiler leaks again.")
    assert "neotoma consolidate" in cli("themes").out
    run = cli("consolidate", "--json")
    assert (run.json["facts"], run.err.splitlines()[-1]) == (1, "Consolidating: 1 of 1")
    assert cli("consolidate") == (0, "Up to date: 1 message in 1 episode, 1 fact and 1 theme.\n", "")
    theme = cli("themes").row("boiler").split()[0]
    assert cli("themes", theme).row(said).split()[:2] == ["2025-03-01", "09:00"]
    assert cli("themes", theme, "--json").json["facts"][0]["text"] == "The boiler leaks again."


def test_unusable_model_is_named_by_search_and_refused_by_consolidate(cli, refused, tmp_path):
    assert "neotoma consolidate" in cli("settings", "set", f"embeddings={tmp_path}").err
    assert "Only words were matched" in cli("search", "boiler").err
    assert "holds no embedding model" in refused("consolidate")
    assert cli("settings", "set", "embeddings=", "--json").json["embeddings"] is None


def test_search_marks_what_is_only_close_in_meaning(cli, say):
    try:
        embedder.load(embedder.DEFAULT_MODEL, download=True)
    except NeotomaError as error:
        pytest.skip(str(error))
    close, worded = say("My dog is ill."), say("A sick puppy was found.")
    cli("settings", "set", f"embeddings={embedder.DEFAULT_MODEL}")
    assert "neotoma consolidate" in cli("search", "sick", "puppy").err
    cli("consolidate")
    run = cli("search", "sick", "puppy")
    assert ["close in meaning" in run.row(one) for one in (worded, close)] == [False, True]
    assert "close in meaning" in cli("search", "sick", "puppy", "--offset", 1).row(close)


def test_a_screen_gets_a_note_once_and_a_pipe_gets_it_on_standard_error_too(cli, memory, monkeypatch):
    memory.store({"entity_type": "task", "title": f"Pack box {n}"} for n in range(30))
    memory.import_file("bank.csv", content=b"Date,Description,Amount\n2025-03-14,Bread,-2.50\n2025-03-20,Milk,-1.20\n")
    question = "How much did I spend in 2025?"
    [gap] = [one for one in memory.recall(question, now="2026-01-05").notices if one.code == "not_covered"]
    assert gap.cause in cli("recall", question, "--now", "2026-01-05").err
    monkeypatch.setattr("neotoma_core.cli.terminal.is_screen", lambda: True)
    run = cli("recall", question, "--now", "2026-01-05")
    assert (run.out + run.err).count(gap.cause) == 1
    assert gap.fix in run.out + run.err
    run = cli("recall", "tasks", "--budget", 300)
    assert (run.out + run.err).count("Raise the budget") == 1
