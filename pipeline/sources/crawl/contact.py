"""Validation of the operator's contact, which selects Wikimedia's higher rate limit."""

import re

from pipeline.core.errors import UserError

# Wikimedia recognizes only these three forms.
EMAIL_PATTERN = r"[^\s@<>()]+@[^\s@<>()]+\.\w{2,}"
URL_PATTERN = r"https?://[^\s/.]+\.\S+"
WIKI_USER_PATTERN = r"[\w:.-]+; ?User:\S"
# RFC 2606 reserves these domains for documentation, so they reach nobody.
EXAMPLE_DOMAIN_PATTERN = r"(?i)[@/.]example\.(?:com|net|org)(?!\.?[\w-])"


def validate_contact(contact: str) -> None:
    """Raise `UserError` unless `contact` has a real e-mail address, URL or wiki user name."""
    if not re.search(f"{EMAIL_PATTERN}|{URL_PATTERN}|{WIKI_USER_PATTERN}", contact):
        raise UserError(
            "WANDERLENS_CONTACT must be an e-mail address, an http(s) URL or "
            f"'wikipedia:LANGUAGE; User:NAME', got {contact!r}."
        )
    if re.search(EXAMPLE_DOMAIN_PATTERN, contact):
        raise UserError(
            f"WANDERLENS_CONTACT must be your own address, got the example {contact!r}."
        )
