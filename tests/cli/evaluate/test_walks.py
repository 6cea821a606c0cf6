from tests.factories.trips import write_trip_benchmark
from tests.helpers.markdown_tables import parse_table_rows


def test_output_has_row_or_notice_for_each_city(run_command, tmp_path):
    write_trip_benchmark(tmp_path, [[1, 2, 3]] * 4, code="Osak")
    write_trip_benchmark(tmp_path, [[1, 2]], code="Hamlet")
    output = run_command("evaluate", "walks", "--visits", tmp_path).stdout
    assert parse_table_rows(output)["Osaka"] == ["4", "0.745", *["1.000 ± 0.000"] * 4, "1.00"]
    assert "No trip of three or more stops in Hamlet." in output


def test_command_requires_guide_or_benchmark(run_command):
    assert "no photos yet" in run_command("evaluate", "walks", fails=True).stderr


def test_error_names_unknown_destination(run_command, writable_directory):
    result = run_command("evaluate", "walks", "--destination", "nowhere", fails=True)
    assert "nowhere" in result.stderr
