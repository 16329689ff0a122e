import time

PATIENCE = 60


def test_a_running_server_follows_a_watch_that_is_added_later(server, tmp_path):
    def wait_for_one_note(word):
        deadline = time.monotonic() + PATIENCE
        while not (found := server.owner.search(word).items):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return found

    (folder := tmp_path / "Notes").mkdir()
    (folder / "Orchard.md").write_text("Plant a medlar by the wall before the frost comes.")
    server.owner.watches.add(folder)
    (first,) = wait_for_one_note("medlar")
    (folder / "Orchard.md").rename(folder / "Trees.md")
    (folder / "Trees.md").write_text("Plant a medlar by the wall before the frost comes. And a damson.")
    (second,) = wait_for_one_note("damson")
    assert (second.id, second.name) == (first.id, "Trees")
    server.owner.watches.remove(folder)
