"""Each adapter words a refusal's fix in its own terms."""

import ast
import html
import re
from functools import cache

import pytest

from neotoma_core import NeotomaError
from neotoma_core.mcp import wording as agents
from neotoma_core.paths import ROOT
from neotoma_core.ui import refusals
from neotoma_core.ui.importing.wording import fix_for
from neotoma_core.ui.markup import tag

COMMAND = re.compile(r"`neotoma |(?<![\w-])--[a-z]{2}")
ON_NO_PAGE = {"export_suffix"}
IN_NO_TOOL = {
    *("no_change", "no_source", "no_observation", "undo_setup", "bad_split", "not_a_ref", "export_suffix"),
    *("none_named", "no_suggestion", "no_rejected_suggestion", "several_rejected", "already_rejected"),
    *("already_approved", "no_model", "needs_consent", "date_order", "store_not_empty", "which_target"),
    *("no_decision", "several_decided", "several_fit"),
}
COMPUTED = {
    "ids.py": {"no_change", "no_source", "no_observation"},
    "database.py": {"not_a_store", "damaged"},
    "decisions.py": {"no_rejected_suggestion", "several_rejected", "no_decision", "several_decided"},
    "queue.py": {"already_rejected", "already_approved"},
}
"""The files that compute a code, and those of their codes whose fix names a command."""


def _texts(node, scopes, seen=()):
    """Yield the string literals of an expression, following its names to where they were last assigned."""
    for part in ast.walk(node):
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield part.value
        elif isinstance(part, ast.Name) and part.id not in seen:
            for value in _assigned(part, scopes):
                yield from _texts(value, scopes, (*seen, part.id))


def _assigned(name, scopes):
    for statements in scopes:
        found = [
            one.value
            for one in statements
            if isinstance(one, ast.Assign)
            and any(getattr(part, "id", None) == name.id for part in ast.walk(one.targets[0]))
        ]
        if found:
            return found
    return []


def _names_a_command(node, scopes):
    return any(map(COMMAND.search, _texts(node, scopes)))


@cache
def raised():
    """Read the core's source, and return by file the codes whose fix names a command, and the causes that do."""
    codes, causes = set(), []
    for path in (ROOT / "neotoma_core").rglob("*.py"):
        place = path.relative_to(ROOT / "neotoma_core")
        if place.parts[0] in ("cli", "http", "mcp", "ui") or not COMMAND.search(source := path.read_text("utf-8")):
            continue
        module = ast.parse(source)
        for function in (one for one in ast.walk(module) if isinstance(one, ast.FunctionDef)):
            nodes = list(ast.walk(function))
            for call in (one for one in nodes if isinstance(one, ast.Call)):
                given = {one.arg: one.value for one in call.keywords}
                before = [one for one in nodes if isinstance(one, ast.stmt) and one.end_lineno < call.lineno]
                last_raise = max((one.lineno for one in before if isinstance(one, ast.Raise)), default=0)
                scopes = [[one for one in before if one.lineno > last_raise], before, module.body]
                if "fix" in given and _names_a_command(given["fix"], scopes):
                    code = given.get("code", ast.Constant("no code"))
                    computed = COMPUTED.get(path.name, {f"a code computed in {place}"})
                    codes |= {(place, one) for one in ([code.value] if isinstance(code, ast.Constant) else computed)}
                is_error = getattr(call.func, "id", "") in ("NeotomaError", "NotFound", "NeedsChoice", "Busy")
                if is_error and call.args and isinstance(cause := call.args[0], ast.Constant | ast.JoinedStr):
                    causes += [f"{place}:{call.lineno}"] * _names_a_command(cause, [])
    return codes, causes


def test_no_cause_names_a_command():
    assert raised()[1] == []


def test_every_fix_that_names_a_command_is_worded_for_the_pages():
    codes = {code for _, code in raised()[0]}
    assert {"deleted", "no_change", "date_order"} <= codes
    assert {code for code in codes if code not in refusals.FIXES and not fix_for(code, {})} == ON_NO_PAGE


def test_every_fix_that_names_a_command_is_worded_for_agents():
    codes = {code for place, code in raised()[0] if place.parts[0] not in ("importers", "importing")}
    assert codes - agents.FIXES.keys() == IN_NO_TOOL


def _shown(error):
    markup = tag("div", refusals.explained(error)).source
    return html.unescape(re.sub("<[^>]*>", "", markup)), re.findall('href="([^"]*)"', markup)


def _blocked(memory):
    added = memory.store({"entity_type": "contact", "name": "Cy"}).change_id
    memory.merge("Ada", "Cy")
    memory.undo(added)


def _namesakes(memory):
    memory.store({"entity_type": "task", "title": "Ada"})
    memory.get("Ada")


def _rejected(memory):
    memory.review.reject(card := memory.review.get("shoe").id)
    memory.review.approve(card)


@pytest.mark.parametrize(
    ("refused", "link"),
    [
        (lambda memory: memory.get("Nobody"), "/"),
        (lambda memory: memory.get("ent_" + "0" * 16), "/"),
        (_namesakes, r"/entity\?id=ent_\w+"),
        (lambda memory: memory.delete("Bo") and memory.correct("Bo", "role", "Cook"), r"/entity\?id=ent_\w+"),
        (lambda memory: memory.unlink("Bo", "knows", "Ada"), r"/entity\?id=ent_\w+"),
        (lambda memory: memory.remove("Bo", "email", "bo@example.com"), r"/entity\?id=ent_\w+"),
        (lambda memory: memory.split("Bo", ["obs_1"]), r"/entity\?id=ent_\w+"),
        (lambda memory: memory.undo("chg_1"), "/schemas"),
        (lambda memory: memory.undo("chg_99"), "/sources"),
        (lambda memory: memory.undo("chg_2") and memory.undo("chg_2"), r"/sources\?change=chg_3"),
        (_blocked, r"/sources\?change=chg_4"),
        (lambda memory: memory.source("src_999"), r"/sources\?view=files"),
        (lambda memory: memory.find("zzzzzz"), "/browse"),
        (lambda memory: memory.find("contact", where=["shoe=40"]), r"/review\?id=sug_\w+"),
        (lambda memory: memory.review.approve([]), "/review"),
        (lambda memory: memory.review.get("nothing"), "/review"),
        (lambda memory: memory.review.reopen("nothing"), r"/review\?view=history"),
        (_rejected, r"/review\?view=history"),
        (lambda memory: memory.review.suggest(), "/settings"),
    ],
)
def test_a_refusal_links_to_a_page_instead_of_naming_a_command(memory, refused, link):
    memory.store([{"entity_type": "contact", "name": name, "shoe": 40} for name in ("Ada", "Bo")])
    with pytest.raises(NeotomaError) as refusal:
        refused(memory)
    words, links = _shown(refusal.value)
    assert not re.search("`|--|chg_|ent_|sug_|obs_|src_", words)
    assert any(re.fullmatch(link, one) for one in links)


def test_the_owners_words_in_a_refusal_stay_as_they_are(memory):
    name = "<b> `neotoma changes` --type [x](/settings)"
    with pytest.raises(NeotomaError) as refusal:
        memory.get(name)
    assert _shown(refusal.value) == (f'No entity is called "{name}". Look for it with the search on Home.', ["/"])
    assert name in agents.refusal(refusal.value)["message"]
