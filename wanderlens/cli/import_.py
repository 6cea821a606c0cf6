"""The `import` command."""

import json
import shlex
from pathlib import Path
from typing import Any

import click

from pipeline.sources.options import ColumnMapping, ImportOptions
from wanderlens.cli.progress import show_progress
from wanderlens.settings import Settings
from wanderlens.store.data_directory import DataDirectory
lazy from pipeline.sources.cleaning import NO_PHOTOGRAPHER_REASON
lazy from pipeline.sources.columns import HEADER_ALIASES
lazy from wanderlens.services.import_photos import ImportStatistics, import_files

TAG_SEPARATORS_BY_NAME = {"comma": ",", "space": " "}
MAX_PRINTED_MAPPINGS = 5


def _parse_tag_separator(
    context: click.Context, option: click.Parameter, name: str | None
) -> str | None:
    separator = name and TAG_SEPARATORS_BY_NAME.get(name, name)
    if separator is not None and len(separator) != 1:
        raise click.BadParameter(f"expected comma, space or one character, got {name!r}.")
    return separator


def _validate_encoding(context: click.Context, option: click.Parameter, encoding: str) -> str:
    try:
        "a".encode(encoding)  # Unlike `codecs.lookup`, this also rejects non-text codecs.
    except LookupError:
        raise click.BadParameter(
            f"unknown encoding {encoding!r}; try cp1252, latin-1 or shift_jis."
        ) from None
    return encoding


def _parse_column_overrides(
    context: click.Context, option: click.Parameter, assignments: list[str]
) -> dict[str, str]:
    overrides = {}
    for assignment in assignments:
        field, equals_sign, header = assignment.partition("=")
        if not equals_sign or field not in HEADER_ALIASES:
            raise click.BadParameter(
                f"expected FIELD=HEADER with FIELD among {', '.join(HEADER_ALIASES)}, "
                f"got {assignment!r}."
            )
        overrides[field] = header
    return overrides


encoding_option = click.option(
    "--encoding",
    default=ImportOptions.encoding,
    callback=_validate_encoding,
    help="The text encoding, if it is not UTF-8.",
)


@click.command()
@click.argument(
    "paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH..."
)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
@click.option("--dry-run", is_flag=True, help="Print the summary, but store nothing.")
@click.option(
    "--skipped",
    "report_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the skipped rows, with their reasons, to this new CSV file.",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_parse_column_overrides,
    metavar="FIELD=HEADER",
    help="The header, dotted path or number of a field's column, as in photographer=user.id. "
    "May be repeated.",
)
@encoding_option
@click.option("--day-first/--month-first", default=None, help="How to parse 01/02/2024.")
@click.option("--year-first", is_flag=True, help="Parse 24-05-04 as 4 May 2024.")
@click.option("--lon-first/--lat-first", default=None, help="How to parse [4.82, 45.76].")
@click.option(
    "--tag-separator",
    callback=_parse_tag_separator,
    metavar="comma|space|CHARACTER",
    help="What separates tags. Only `space` splits a phrase.",
)
@click.option("--swap-coordinates", is_flag=True, help="Swap latitude and longitude.")
@click.option("--photographer", metavar="NAME", help="The photographer of rows that have none.")
@click.pass_obj
def command(
    settings: Settings,
    /,
    paths: tuple[Path, ...],
    as_json: bool,
    dry_run: bool,
    report_path: Path | None,
    **options: Any,
) -> None:
    """Add photos from files, directories and archives.

    Reads CSV and other text tables, xlsx, Parquet, JSON, JSON Lines, GeoJSON, Flickr API responses,
    Div400, YFCC100M and JPEGs. Importing twice adds nothing; a failed import changes nothing.
    """
    directory = DataDirectory(settings.data)
    was_simulated = directory.get_active_collection().simulated
    with show_progress() as progress:
        statistics = import_files(
            directory,
            paths,
            ImportOptions(**options),
            progress,
            _print_ignored_file,
            report_path,
            dry_run,
        )
    is_simulated = directory.get_active_collection().simulated

    if statistics.unparsed_date_count:
        _print_notice(
            f"Photos without their date or time: {statistics.unparsed_date_count:,}. Dates such as "
            f"{statistics.unparsed_date_example[:40]!r} are unreadable or in the future; format "
            "them as 2024-01-31 18:30:00."
        )
    suggestions = [pair for mapping in statistics.column_mappings for pair in mapping.suggestions]
    for field, header in dict.fromkeys(suggestions):
        _print_notice(
            f"The unused column {header!r} may hold `{field}`; to read it, add "
            f"--column {shlex.quote(f'{field}={_escape_controls(header)}')}"
        )
    if statistics.simulated_count and not dry_run:
        suffix = "" if is_simulated else ", which is inactive because there are real photos"
        _print_notice(
            f"{statistics.simulated_count:,} rows are simulated and went to the simulated "
            f"collection{suffix}."
        )
    if was_simulated and not is_simulated:
        _print_notice(
            f"The simulated collection is now inactive; it remains in {directory.simulated.path}."
        )
    click.echo(_format_json(statistics) if as_json else _format_text(statistics, dry_run))


def _print_notice(message: str) -> None:
    click.echo(message, err=True)


def _print_ignored_file(name: str, error_message: str) -> None:
    cause, _, _remedy = error_message.rpartition("; ")
    _print_notice(f"Ignored {name}: {cause}.")


def _format_json(statistics: ImportStatistics) -> str:
    return json.dumps(
        {
            "read": statistics.read_count,
            "added": statistics.added_count,
            "duplicates": statistics.duplicate_count,
            "skipped": dict(sorted(statistics.skipped_counts.items())),
            **statistics.count_coverage(),
            "unreadable_dates": statistics.unparsed_date_count,
            "tables": [
                {
                    "columns": dict(mapping.columns),
                    "unused_columns": mapping.unused_columns,
                    "suggestions": dict(mapping.suggestions),
                }
                for mapping in statistics.column_mappings
            ],
        }
    )


def _escape_controls(header: str) -> str:
    return header if header.isprintable() else repr(header)[1:-1]


def _format_mapping(mapping: ColumnMapping) -> list[str]:
    pairs = (f"{field}={header}" for field, header in mapping.columns)
    lines = [f"Columns: {'; '.join(pairs)}"]
    if mapping.unused_columns:
        lines.append(f"  unused: {', '.join(mapping.unused_columns)}")
    return list(map(_escape_controls, lines))


def _format_text(statistics: ImportStatistics, dry_run: bool) -> str:
    lines = [
        f"Read {statistics.read_count:,} rows: {statistics.added_count:,} added, "
        f"{statistics.duplicate_count:,} duplicates, {statistics.skipped_counts.total():,} skipped."
    ]
    for reason, row_count in sorted(statistics.skipped_counts.items()):
        hint = " (--photographer NAME supplies one)" if reason == NO_PHOTOGRAPHER_REASON else ""
        lines.append(f"  {reason}: {row_count:,}{hint}")
    lines.append(
        "Photos: {photos:,} ({dated:,} dated, {titled:,} titled, {tagged:,} tagged). "
        "Photographers: {photographers:,}.".format_map(statistics.count_coverage())
    )
    for mapping in statistics.column_mappings[:MAX_PRINTED_MAPPINGS]:
        lines += _format_mapping(mapping)
    if (omitted_count := len(statistics.column_mappings) - MAX_PRINTED_MAPPINGS) > 0:
        lines.append(f"--json lists {omitted_count:,} more sets of columns.")
    if dry_run:
        lines.append("Dry run: nothing was stored.")
    elif statistics.added_count:
        lines.append("Run `wanderlens build` to put them in the guide.")
    return "\n".join(lines)
