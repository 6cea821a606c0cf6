import pytest

from pipeline.core.errors import UserError
from pipeline.sources.crawl.contact import validate_contact


@pytest.mark.parametrize(
    "contact",
    [
        "Ann <ann@mail.test>",
        "https://guide.test/about",
        "wikipedia:de; User:Ann",
        "a@myexample.org",
    ],
)
def test_recognized_contact_is_accepted(contact):
    assert validate_contact(contact) is None


@pytest.mark.parametrize(
    "contact", ["Ann", "ann@host", "guide.test", "You@Example.org", "https://www.example.com/me"]
)
def test_unrecognized_or_example_contact_is_rejected(contact):
    with pytest.raises(UserError, match="WANDERLENS_CONTACT must be"):
        validate_contact(contact)
