"""A streaming reader for text tables separated by comma, semicolon, tab or vertical bar."""

import csv
import re
from collections.abc import Iterator
from typing import TextIO

import numpy as np
import polars as pl

from pipeline.core.errors import UserError
from pipeline.sources.columns import find_missing_fields, is_column_number
from pipeline.sources.header_detection import (
    MAX_HEADER_SEARCH_ROWS,
    Header,
    detect_header,
)
from pipeline.sources.limits import MAX_FIELD_BYTES, MAX_RECORD_LENGTH
from pipeline.sources.options import ImportOptions

SEPARATORS = ",;\t|"
CHUNK_LENGTH = 65_536  # Small, because one emoji quadruples the memory of a whole string.
CHUNKS_PER_BLOCK = 160


def read_csv(stream: TextIO, options: ImportOptions) -> Iterator[pl.DataFrame]:
    """Yield raw tables from `stream`, whose line endings must already be `\\n`."""
    lines = [read_bounded_line(stream) for _ in range(MAX_HEADER_SEARCH_ROWS)]
    separator, header = _detect_layout(lines, options)
    header.validate_fields(options)
    data_lines = lines[header.data_start_index :]
    if _has_row_names(data_lines, separator, header):
        header = header.prepend_unnamed_column()

    # A value beyond the last header means that an unquoted separator shifted the cells.
    has_extra_cell = pl.last().str.contains(r"\S")
    parse_error = pl.when(has_extra_cell).then(pl.lit("more cells than the header"))
    first_row_number, prefix = header.data_start_index + 1, "".join(data_lines)
    while block := _read_block(prefix, stream):
        cells = _parse_block(block, separator, header)
        raw_table = header.extract_raw_table(cells, first_row_number, options)
        errors = cells.select(parse_error).to_series().gather(raw_table["row"] - first_row_number)
        yield raw_table.with_columns(parse_error=errors)
        first_row_number, prefix = first_row_number + cells.height, ""


def read_bounded_line(stream: TextIO) -> str:
    """Read one line of `stream`. Raise `UserError` if it reaches `MAX_RECORD_LENGTH`."""
    line = stream.readline(MAX_RECORD_LENGTH)
    if len(line) == MAX_RECORD_LENGTH:
        raise UserError(f"a line exceeds {MAX_RECORD_LENGTH:,} characters; shorten or remove it.")
    return line


def _detect_layout(lines: list[str], options: ImportOptions) -> tuple[str, Header]:
    """Return the first separator that yields all required fields, or else the most fields."""
    layouts = []
    # Column numbers match with any separator, so they prove nothing.
    has_column_numbers = any(map(is_column_number, options.columns.values()))
    for separator in SEPARATORS:
        header = detect_header((_split_line(line, separator) for line in lines), options)
        if not (has_column_numbers or find_missing_fields(header.field_indices)):
            return separator, header
        layouts.append((separator, header))
    return max(layouts, key=lambda layout: _score_header(layout[1]))


def _score_header(header: Header) -> tuple[int, int, bool]:
    return len(header.field_indices), len(header.names), header.is_absent


def _has_row_names(data_lines: list[str], separator: str, header: Header) -> bool:
    """Detect the quoted row numbers that R's `write.table` writes in a column with no header."""
    rows = [_split_line(line, separator) for line in data_lines if line.startswith('"')]
    return (
        len(rows) == sum(map(bool, data_lines))
        and all(len(row) == len(header.names) + 1 and row[0].isdigit() for row in rows)
        and any(row[-1] for row in rows)
    )


def _split_line(line: str, separator: str) -> list[str]:
    rows = csv.reader([line[:MAX_FIELD_BYTES]], delimiter=separator, skipinitialspace=True)
    return next(rows, [])


def _read_block(prefix: str, stream: TextIO) -> bytes:
    """Return `prefix` and further complete rows as UTF-8. A quoted line break ends no row."""
    chunks = [prefix.encode()]
    chunks += (stream.read(CHUNK_LENGTH).encode() for _ in range(CHUNKS_PER_BLOCK))
    quote_count = sum(map(_count_quotes, chunks))
    remaining_length = MAX_RECORD_LENGTH
    while remaining_length > 0 and (line := read_bounded_line(stream)):
        chunks.append(line.encode())
        quote_count += line.count('"')
        remaining_length -= len(line)
        if quote_count % 2 == 0:
            break
    return b"".join(chunks)


def _count_quotes(chunk: bytes) -> int:
    """Count with SIMD instructions, ten times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord('"')))


def _parse_block(block: bytes, separator: str, header: Header) -> pl.DataFrame:
    """Parse `block` into one column per header, and one more that reveals extra cells."""
    return pl.read_csv(
        _repair_quoting(block, separator),
        has_header=False,
        separator=separator,
        schema={str(index): pl.String for index in range(len(header.names) + 1)},
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )


def _repair_quoting(block: bytes, separator: str) -> bytes:
    """Convert `block` to RFC 4180. Polars would join rows at a stray quote, as in `12" vinyl`."""
    byte_values = np.frombuffer(block, np.uint8)
    quote_indices = np.flatnonzero(byte_values == ord('"'))
    # In valid CSV, opening and closing quotes alternate, and the byte on the outer side of each is
    # a cell boundary or another quote.
    outer_indices = np.concatenate([quote_indices[::2] - 1, quote_indices[1::2] + 1])
    outer_bytes = byte_values.take(outer_indices, mode="clip")
    valid_bytes = list(f'{separator}\n"'.encode())
    if len(quote_indices) % 2 == 0 and np.isin(outer_bytes, valid_bytes).all():
        return block

    cell_end = rf" *+(?![^{separator}\n])"
    cell_with_quote = (
        rf'(?<![^{separator}\n])(?: *+(?P<quoted>"(?:[^"]++|"")*+"){cell_end}'
        rf'|(?P<escaped>"(?:[^"\\]++|\\.)*+"){cell_end}'
        rf'|[^"{separator}\n]*+"[^{separator}\n]*)'
    )
    return re.sub(cell_with_quote.encode(), _quote_cell, block)


def _quote_cell(cell: re.Match[bytes]) -> bytes:
    if cell["escaped"]:
        return cell["escaped"].replace(b'\\"', b'""')
    return cell["quoted"] or b'"' + cell[0].replace(b'"', b'""') + b'"'
