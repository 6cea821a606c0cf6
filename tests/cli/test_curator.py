import pytest

from tests.helpers.curators import add_curator
from wanderlens.store import curators
from wanderlens.store.data_directory import DataDirectory


def test_an_account_is_added_listed_and_removed(run_command, data_directory):
    assert "No curators yet" in run_command("curator", "list").stderr
    run_command("curator", "add", "Zoë", input="cafe\u0301 au lait\n" * 2)
    assert run_command("curator", "list").stdout == "Zoë\n"

    database = DataDirectory(data_directory).real.people
    assert curators.create_login(database, "zoë", "café au lait")
    with database.open_read_transaction() as db:
        sql_dump = "".join(db.iterdump())
    assert "scrypt:" in sql_dump
    assert "lait" not in sql_dump

    run_command("curator", "remove", "Zoë")
    assert run_command("curator", "list").stdout == ""


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["add", "ADA", "--password", "long enough"], "'ADA' already exists"),
        (["add", "grace", "--password", "short"], "at least 8 characters"),
        (["add", "<b>", "--password", "long enough"], "Invalid name '<b>'"),
        (["remove", "grace"], "Unknown curator 'grace'"),
    ],
)
def test_invalid_arguments_change_no_account(
    run_command, data_directory, arguments, expected_message
):
    add_curator(data_directory)
    assert expected_message in run_command("curator", *arguments, fails=True).stderr
    assert run_command("curator", "list").stdout == "ada\n"
