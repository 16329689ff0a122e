from tests.importers.documents.samples import mail, photo


def test_a_document_shows_its_text_or_a_preview_and_offers_its_original(visit, memory):
    files = {"Beach.jpg": photo(), "Offer.html": b"<p>&lt;b&gt;Half price<script>run()</script>"}
    memory.import_file("a.mbox", content=mail("One", files))
    assert "A preview of Beach.jpg" in str([one.proto for one in visit("/entity?id=Beach").app.get("html")])
    page = visit("/entity?id=Offer")
    assert "<b>Half price" in page.text and "run()" not in page.text
    assert [one.proto.label for one in page.app.get("download_button")] == ["Download the original"]
    memory.erase("Beach")
    page = visit("/entity?id=Offer")
    assert "went with an erased entity" in page.text and not page.app.get("download_button")
