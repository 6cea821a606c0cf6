"""A streaming reader for Flickr API responses in XML, and for Div400, which has the same form."""

from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

import polars as pl

from pipeline.core.errors import UserError
from pipeline.sources.column_mapping import map_records
from pipeline.sources.columns import Record
from pipeline.sources.limits import MAX_RECORD_LENGTH, RECORD_BATCH_SIZE
from pipeline.sources.options import ImportOptions

CHUNK_SIZE_BYTES = MAX_RECORD_LENGTH // 8


def read_xml(stream: IO[bytes], options: ImportOptions = ImportOptions()) -> Iterator[pl.DataFrame]:
    """Yield raw tables from the attributes of the `photo` elements in `stream`.

    Other elements are ignored, so Div400's ground-truth labels cannot leak into a guide.
    """
    records: list[Record] = []
    bytes_since_element = 0

    def handle_start_element(name: str, attributes: dict[str, str]) -> None:
        nonlocal bytes_since_element
        bytes_since_element = 0
        if name == "photo":
            records.append(attributes)

    parser = expat.ParserCreate()
    parser.StartElementHandler = handle_start_element
    parser.EntityDeclHandler = _reject_entity_declaration
    try:
        while chunk := stream.read(CHUNK_SIZE_BYTES):
            bytes_since_element += len(chunk)
            if bytes_since_element > MAX_RECORD_LENGTH:
                raise UserError(f"an element exceeds {MAX_RECORD_LENGTH:,} bytes; shorten it.")
            parser.Parse(chunk)
            if len(records) >= RECORD_BATCH_SIZE:
                yield map_records(records, options)
                records.clear()
        parser.Parse(b"", True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise UserError(f"invalid XML ({error}); correct the file at that position.") from error
    if records:
        yield map_records(records, options)


def _reject_entity_declaration(*declaration: object) -> None:
    """Prevent unbounded entity expansion."""
    raise UserError("XML entity declarations are not supported; remove the DOCTYPE.")
