import pyrage
import pytest

from neotoma_core import clock
from neotoma_core.model.values.times import DAY


@pytest.fixture
def quick_passphrases(monkeypatch):
    """Stand in for scrypt, which takes two seconds a call by design. One test runs the real thing."""
    secrets = {}

    def encrypt(plain, passphrase, armored=False):
        recipient = secrets.setdefault(passphrase, pyrage.x25519.Identity.generate()).to_public()
        sealed = pyrage.encrypt(plain, [recipient], armored=armored)
        return sealed if armored else b"age-encryption.org/v1\n-> scrypt \n" + sealed

    def decrypt(sealed, passphrase):
        secret = secrets.get(passphrase) or pyrage.x25519.Identity.generate()
        try:
            return pyrage.decrypt(sealed.removeprefix(b"age-encryption.org/v1\n-> scrypt \n"), [secret])
        except pyrage.DecryptError as error:
            raise pyrage.DecryptError(str(error).replace("No matching keys found", "Decryption failed")) from None

    monkeypatch.setattr(pyrage.passphrase, "encrypt", encrypt)
    monkeypatch.setattr(pyrage.passphrase, "decrypt", decrypt)


@pytest.fixture
def next_day(monkeypatch):
    def advance(days=1):
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() + int(days * DAY))

    return advance


@pytest.fixture
def titles():
    return lambda memory: sorted(one.name for one in memory.find("task").items)
