import json
import re


def test_reply_to_the_copied_prompt_is_filed_and_the_rules_version_stays_at_hand(visit, memory, put):
    put("contact", name="Ada", sz="38"), put("note", title="Diary", text="Private words.")
    page = visit("/review?view=chat")
    assert "Private words" not in page.app.code[0].value
    page.set("checkbox", "Notes, mail and chats (1 unread text, 14 characters)", True)
    token = re.search(r'"read_token":"(.+?)"', page.app.code[0].value)[1]

    def paste(reply):
        page.widget("text_area", "The model's reply").set_value(reply)
        page.widget("text_input", "Which model wrote it?").set_value("Sage")
        return page.press("Check and file")

    assert "no complete JSON" in paste("Sorry!").text
    size = {"kind": "field", "entity_type": "contact", "field": "sz", "name": "shoe_size"}
    paste(json.dumps({"read_token": token, "suggestions": [size, size | {"name": "<img src=x>"}]}))
    assert "1 suggestion filed, 1 dropped. 1 text is now read." in page.text
    assert ('"<img src=x>" is not a usable name' in page.text, "<img" in page.markup) == (True, False)
    card = visit(next(link for link in page.links if "id=sug_" in link))
    assert "from Sage Add the field shoe_size to contact" in card.text
    card.set("toggle", "Use the rule's version instead of this advice", True).press("Promote")
    assert memory.get("Ada").fields["sz"] == 38
