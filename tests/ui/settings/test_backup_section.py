import pytest

from tests.store.backups.conftest import quick_passphrases  # noqa: F401

pytestmark = pytest.mark.usefixtures("quick_passphrases")


def save(page, folder, passphrase="", again=None):
    typed = {
        "Folder": str(folder),
        "Passphrase": passphrase,
        "Passphrase again": passphrase if again is None else again,
    }
    for label, value in typed.items():
        page.widget("text_input", label).set_value(value)
    return page.press("Save the folder")


def test_a_folder_is_saved_only_with_a_sound_passphrase_and_gets_todays_backup(visit, memory, put, tmp_path):
    put("task", title="Paint")
    page, folder = visit("/settings?view=data"), tmp_path / "synced"
    assert "at least 8" in save(page, folder).text
    assert "differ" in save(page, folder, "tiles on a Friday", "tiles on a Monday").text
    assert "full path" in save(page, "synced", "tiles on a Friday").text
    assert not folder.exists()
    assert f"They go to {folder}, encrypted" in save(page, folder, "tiles on a Friday").text
    assert (".backup.age" in page.text, page.widget("text_input", "Passphrase").value) == (True, "")
    assert "second, encrypted" in save(page, tmp_path / "second").text


def test_an_unplugged_folder_is_shown_also_before_erasing(visit, memory, put, tmp_path):
    put("contact", name="Ana Ruiz"), memory.backups.set_folder(tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    before = visit("/settings?view=data").text
    erasing = visit("/settings?view=data&erase=Ana+Ruiz").text.partition("What stays")[2]
    assert ("cannot be reached" in before, f"{tmp_path / 'drive'}, which cannot be reached" in erasing) == (True, True)
