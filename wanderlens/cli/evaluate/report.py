"""Output of an evaluation as Markdown, JSON or CSV."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Any

import click
lazy from tabulate import tabulate

from pipeline.evaluate.tables import Cell, Measurement, Row, Table
lazy from wanderlens.services.export_formats import generate_csv

NOT_APPLICABLE = "n/a"
CSV_HEADER = ("table", "row", "column", "value", "margin")


class Report:
    """Prints tables and notes as they are added, or collects them for a data format."""

    def __init__(self, output_format: str) -> None:
        self._output_format = output_format
        self._tables: list[Table] = []
        self._notes: list[str] = []

    def add_table(self, title: str, rows: Iterable[Row]) -> None:
        """Add a table of `rows`, whose keys are the column headings."""
        self.add_data(title, rows)
        if self._output_format == "text":
            cells = [
                {
                    heading: NOT_APPLICABLE if cell is None else str(cell)
                    for heading, cell in row.items()
                }
                for row in self._tables[-1].rows
            ]
            table = tabulate(cells, headers="keys", tablefmt="github", disable_numparse=True)
            click.echo(f"{title}\n\n{table}\n")

    def add_data(self, title: str, rows: Iterable[Row]) -> None:
        """Add a table to the data formats only, for figures that the text gives in a note."""
        self._tables.append(Table(title, list(rows)))

    def add_note(self, text: str) -> None:
        """Add a paragraph of `text`."""
        self._notes.append(text.strip())
        if self._output_format == "text":
            click.echo(text)

    def write_data(self) -> None:
        """Write what was added to standard output, unless the format is text."""
        if self._output_format == "json":
            tables = [
                {"title": title, "rows": list(map(_convert_row, rows))}
                for title, rows in self._tables
            ]
            click.echo(json.dumps({"tables": tables, "notes": self._notes}, indent=2))
        elif self._output_format == "csv":
            click.echo(
                "".join(generate_csv(CSV_HEADER, self._generate_records())).encode(), nl=False
            )

    def _generate_records(self) -> Iterator[tuple[object, ...]]:
        for title, rows in self._tables:
            for row in rows:
                (_, label), *cells = row.items()
                for heading, cell in cells:
                    value, margin = _split_cell(NOT_APPLICABLE if cell is None else cell)
                    yield title, str(label), heading, value, margin
        for number, note in enumerate(self._notes, start=1):
            yield "Notes", number, "Text", note, None


def pass_report(callback: Callable[..., None]) -> Callable[..., None]:
    """Add `--format` to `callback`, pass it a `Report` as `report`, and write that afterwards."""

    @click.option(
        "--format",
        "output_format",
        type=click.Choice(["text", "json", "csv"]),
        default="text",
        help="Markdown tables, which is the default, or the same results as data.",
    )
    @wraps(callback)
    def run_callback(*arguments: Any, output_format: str, **options: Any) -> None:
        report = Report(output_format)
        callback(*arguments, report=report, **options)
        report.write_data()

    return run_callback


def _convert_row(row: Row) -> dict[str, object]:
    """Return the values of `row` by heading, and each margin under "<heading> margin"."""
    values: dict[str, object] = {}
    for heading, cell in row.items():
        values[heading], margin = _split_cell(cell)
        if margin is not None:
            values[f"{heading} margin"] = margin
    return values


def _split_cell(cell: Cell) -> tuple[object, float | None]:
    if not isinstance(cell, Measurement):
        return cell, None
    value, margin = (
        None if math.isnan(each) else float(each) for each in (cell.value, cell.margin)
    )
    return value, margin
