"""Backups in the age format.

A file is encrypted with a passphrase, or to a public key whose secret half is kept in a second file under a passphrase.
pyrage streams only the second kind, so a large file under a passphrase is such a key followed by the stream.
pyrage is imported where it is used, since a hook loads this module and should not wait for it.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from neotoma_core.errors import NeotomaError

SHORTEST_PASSPHRASE = 8
LARGEST_AT_ONCE = 128 * 2**20
"""Encrypting at once takes three times a file's size in memory."""

_AGE = b"age-encryption.org/v1\n"
_ARMOR, _ARMOR_END = b"-----BEGIN AGE ENCRYPTED FILE-----", b"-----END AGE ENCRYPTED FILE-----\n"
_HEAD_BYTES = 4096


class Key(NamedTuple):
    """A public key, and its secret half as an age file that the passphrase opens."""

    public: str
    locked: bytes


def checked_passphrase(given: object, *, is_new: bool = False) -> str:
    """Return a caller's passphrase, or refuse what is none. The refusal never quotes it."""
    shortest = SHORTEST_PASSPHRASE if is_new else 1
    if not isinstance(given, str) or len(given) < shortest or given.encode(errors="replace").decode() != given:
        cause = f"A passphrase is text of at least {SHORTEST_PASSPHRASE} characters."
        raise NeotomaError(cause, code="bad_passphrase", fix="Choose several words that you will not forget.")
    return given


def new_key(passphrase: str) -> Key:
    """Make a key."""
    import pyrage

    secret = pyrage.x25519.Identity.generate()
    return Key(str(secret.to_public()), pyrage.passphrase.encrypt(f"{secret}\n".encode(), passphrase, armored=True))


def encrypt_to(public_key: str, plain: BinaryIO, target: BinaryIO) -> None:
    """Encrypt a stream to a public key."""
    import pyrage

    _stream(pyrage.encrypt_io, plain, target, pyrage.x25519.Recipient.from_str(public_key))


def encrypt_with(passphrase: str, plain: BinaryIO, target: BinaryIO) -> None:
    """Encrypt a file so that the passphrase alone opens it."""
    import pyrage

    if os.fstat(plain.fileno()).st_size <= LARGEST_AT_ONCE:
        target.write(pyrage.passphrase.encrypt(plain.read(), passphrase))
    else:
        key = new_key(passphrase)
        target.write(key.locked.replace(b"\r\n", b"\n"))
        encrypt_to(key.public, plain, target)


def is_encrypted(head: bytes) -> bool:
    """Tell by its first bytes whether a file is in the age format."""
    return head.startswith((_AGE, _ARMOR))


def decrypt(file: Path, passphrase: str, keys: Iterable[Path], target: BinaryIO) -> None:
    """Decrypt a file with a passphrase, or with the first of some key files that the passphrase opens and that fits."""
    import pyrage

    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
        key, end, rest = head.partition(_ARMOR_END)
        if head.startswith(_ARMOR) and rest.startswith(_AGE):
            start, locked = len(key + end), [key + end]
        elif head.startswith((_ARMOR, _AGE + b"-> scrypt ")):
            stream.seek(0)
            target.write(_unlocked(stream.read(), passphrase, file))
            return None
        elif not (locked := [one.read_bytes() for one in keys]):
            cause = f"{file} needs its key file, whose name ends in .key.age, and there is none beside it."
            raise NeotomaError(cause, code="no_backup_key", fix="Copy the whole backup folder, and try again.")
        else:
            start = 0
        for one in locked:
            try:
                secret = pyrage.x25519.Identity.from_str(_unlocked(one, passphrase, file).decode().strip())
                stream.seek(start)
                return _stream(pyrage.decrypt_io, stream, target, secret)
            except (NeotomaError, pyrage.DecryptError, pyrage.IdentityError, UnicodeError):
                continue
            except OSError as error:
                if error.errno:  # Of the disk. What pyrage finds wrong with a stream has no number.
                    raise
                raise _damaged(file) from None
    raise _wrong_passphrase(file)


def _unlocked(data: bytes, passphrase: str, file: Path) -> bytes:
    import pyrage

    try:
        plain: bytes = pyrage.passphrase.decrypt(data, passphrase)
    except pyrage.DecryptError as error:
        raise (_wrong_passphrase if str(error) == "Decryption failed" else _damaged)(file) from None
    return plain


def _wrong_passphrase(file: Path) -> NeotomaError:
    cause = f"The passphrase does not open {file}. Nothing was changed."
    return NeotomaError(cause, code="wrong_passphrase", fix="Give the one that was set when this backup was made.")


def _damaged(file: Path) -> NeotomaError:
    cause = f"{file} is damaged or cut short. Nothing was changed."
    return NeotomaError(cause, code="bad_backup", fix="Copy it again, or try another backup.")


class _Checked:
    """Remembers why a write failed, since pyrage drops the error of its last one and rewords the others."""

    def __init__(self, target: BinaryIO) -> None:
        self._target, self.flush = target, target.flush
        self.error: BaseException | None = None

    def write(self, data: bytes) -> int:
        try:
            return self._target.write(data)
        except BaseException as error:
            self.error = self.error or error
            raise


def _stream(run: Callable[..., None], source: BinaryIO, target: BinaryIO, key: object) -> None:
    checked = _Checked(target)
    try:
        run(source, checked, [key])
    finally:
        if checked.error:
            raise checked.error from None
