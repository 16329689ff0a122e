import json


def test_prompt_goes_out_and_its_reply_comes_back(cli, refused, file, memory, put):
    put("contact", name="Ada", sz="38"), put("note", title="Diary", text="Private words.")
    asked = cli("review", "prompt")
    assert ('"field":"sz"' in asked.out, "Private" in asked.out) == (True, False)
    assert "Unread: 1 text, 14 characters." in asked.err
    assert cli("review", "prompt", "--texts", "--no-queue", "--json").json["cards"] == 0
    size = {"kind": "field", "entity_type": "contact", "field": "sz", "name": "shoe_size"}
    reply = file("reply.txt", json.dumps({"suggestions": [size, {"kind": "magic"}]}).encode("utf-16"))
    pasted = cli("review", "paste", reply, "--model", "Sage")
    assert ("1 suggestion filed, 1 dropped" in pasted.out, "Dropped, about magic" in pasted.err) == (True, True)
    assert memory.review.get("sz").replaces[0].id in cli("review", "show", "sz").row("instead")
    assert "no complete JSON" in refused("review", "paste", "--model", "Sage", stdin=b"Sorry!")
