"""Access to the files in `pipeline/data`."""

import csv
from collections.abc import Iterator
from importlib.resources import files


def read_data_file(file_name: str) -> str:
    """Return the text of `file_name` in `pipeline/data`."""
    return (files("pipeline") / "data" / file_name).read_text(encoding="utf-8")


def read_data_rows(file_name: str) -> Iterator[dict[str, str]]:
    """Parse the CSV file `file_name` in `pipeline/data`, skipping its comment lines."""
    lines = read_data_file(file_name).splitlines()
    return csv.DictReader(line for line in lines if not line.startswith("#"))
