def buttons(page, label):
    return [one for one in page.app.get("button") if one.label == label and one.key.startswith("history-")]


def test_the_earlier_of_two_promotions_is_undone_and_redone_from_its_own_row(visit, memory, put):
    ana = put("contact", name="Ana", a=1, b=2)
    memory.review.approve("a"), memory.review.approve("b")
    page = visit("/review?view=history")
    buttons(page, "Undo")[1].click()
    page.run()
    assert memory.get(ana).preserved == {"a": 1}
    buttons(page, "Redo")[0].click()
    page.run()
    assert memory.get(ana).preserved == {}


def test_a_decision_that_a_later_one_needs_says_so(visit, memory, put):
    put("contact", name="Ana", a=1)
    memory.review.approve("a")
    memory.schemas.apply(memory.schemas.plan_change("contact", "a", name="z"))
    page = visit("/review?view=history")
    buttons(page, "Undo")[0].click()
    assert "Undo the later one" in page.run().text
    assert memory.get("Ana").fields["z"] == 1


def test_one_of_two_fields_that_were_promoted_together_is_undone_alone(visit, memory, put):
    ana = put("contact", name="Ana", a=1, b=2)
    memory.review.approve(["a", "b"])
    page = visit("/review?view=history")
    [one for one in page.app.get("button") if one.key.startswith("alone-")][1].click()
    page.run()
    assert memory.get(ana).preserved == {"a": 1}
