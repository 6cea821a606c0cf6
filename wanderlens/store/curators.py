"""Curators' accounts and logins."""

import hashlib
import re
import secrets
import time
import unicodedata

from werkzeug.security import check_password_hash, generate_password_hash

from pipeline.core.errors import UserError
from wanderlens.store.database import Connection, Database

NAME_PATTERN = re.compile(r"\w([\w .@'-]{0,62}\w)?")
MIN_PASSWORD_LENGTH = 8
LOGIN_LIFETIME_SECONDS = 14 * 24 * 3600
PASSWORD_HASH_METHOD = "scrypt:32768:8:1"


def add_curator(database: Database, name: str, password: str) -> None:
    """Create an account. Raise `UserError` if `name` is invalid or taken, or `password` short."""
    name = _normalize_unicode(name)
    if not NAME_PATTERN.fullmatch(name):
        raise UserError(
            f"Invalid name {name!r}: use up to 64 letters and digits, "
            "with spaces or .@'- between them."
        )
    if len(password) < MIN_PASSWORD_LENGTH:
        raise UserError(f"The password must have at least {MIN_PASSWORD_LENGTH} characters.")
    password_hash = generate_password_hash(_normalize_unicode(password), PASSWORD_HASH_METHOD)
    with database.open_write_transaction() as db:
        cursor = db.execute("INSERT OR IGNORE INTO curators VALUES (?, ?)", [name, password_hash])
        if not cursor.rowcount:
            raise UserError(
                f"Curator {name!r} already exists; to change a password, remove the account first."
            )


def remove_curator(database: Database, name: str) -> None:
    """Delete the account `name` and its logins. Raise `UserError` if it does not exist."""
    with database.open_write_transaction() as db:
        cursor = db.execute("DELETE FROM curators WHERE name = ?", [_normalize_unicode(name)])
        if not cursor.rowcount:
            raise UserError(f"Unknown curator {name!r}; `curator list` prints the names.")


def list_curator_names(db: Connection) -> list[str]:
    """List the names of all accounts, in alphabetical order."""
    return [name for (name,) in db.execute("SELECT name FROM curators ORDER BY name")]


def create_login(database: Database, name: str, password: str) -> str | None:
    """Return the token of a new login, or None if `name` and `password` match no account."""
    with database.open_read_transaction() as db:
        sql = "SELECT password FROM curators WHERE name = ?"
        account = db.execute(sql, [_normalize_unicode(name)]).fetchone()
    # Check a dummy hash for an unknown name, so that timing does not reveal which names exist.
    password_hash = account["password"] if account else f"{PASSWORD_HASH_METHOD}$no$match"
    if not check_password_hash(password_hash, _normalize_unicode(password)):
        return None
    token = secrets.token_urlsafe()
    with database.open_write_transaction() as db:
        db.execute("DELETE FROM logins WHERE expires < ?", [time.time()])
        # Select by hash, in case the account has been replaced since the check.
        db.execute(
            "INSERT INTO logins SELECT ?, name, ? FROM curators WHERE password = ?",
            [_hash_token(token), time.time() + LOGIN_LIFETIME_SECONDS, password_hash],
        )
    return token


def delete_login(database: Database, token: str) -> None:
    """End the login that `token` identifies."""
    with database.open_write_transaction() as db:
        db.execute("DELETE FROM logins WHERE token = ?", [_hash_token(token)])


def find_curator_by_token(db: Connection, token: str) -> str | None:
    """Return the name of the curator with an unexpired login `token`, or None."""
    sql = "SELECT curator FROM logins WHERE token = ? AND expires > ?"
    row = db.execute(sql, [_hash_token(token), time.time()]).fetchone()
    return row[0] if row else None


def _hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _normalize_unicode(text: str) -> str:
    """Convert `text` to NFC, because a terminal and a browser may encode "é" differently."""
    return unicodedata.normalize("NFC", text)
