from tests.factories.destinations import LYON, build_guide_from_rows, make_destination_rows
from tests.helpers.markdown_tables import parse_table_rows


def test_command_requires_two_destinations(run_command, data_directory):
    build_guide_from_rows(data_directory, make_destination_rows(LYON))
    assert "needs two destinations" in run_command("evaluate", "similarity", fails=True).stderr


def test_output_has_row_per_system_and_requested_lists(run_command, writable_directory):
    output = run_command("evaluate", "similarity", "--seeds", 1, "--lists", 2).stdout
    heading, table, *lists, _, deviation_line = output.split("\n\n")
    assert "simulated destinations" in heading
    assert list(parse_table_rows(table)) == ["System", *"ABCDE"]
    assert float(deviation_line.split()[-1].rstrip(".")) < 1e-6
    assert len(lists) == 2 * 2  # A title and a table each.
