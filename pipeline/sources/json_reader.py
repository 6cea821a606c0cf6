"""Streaming readers for JSON arrays, JSON Lines, GeoJSON and saved Flickr API responses."""

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import batched, chain
from typing import IO, Any, TextIO

import ijson
import numpy as np
import polars as pl

from pipeline.core.errors import UserError
from pipeline.sources.column_mapping import map_records
from pipeline.sources.columns import (
    Record,
    collect_record_keys,
    find_column_indices,
)
from pipeline.sources.csv_reader import read_bounded_line
from pipeline.sources.header_detection import find_missing_columns, validate_headers
from pipeline.sources.limits import MAX_JSON_DEPTH, MAX_RECORD_LENGTH, RECORD_BATCH_SIZE
from pipeline.sources.options import ImportOptions

CHUNK_LENGTH = 65_536
NON_FINITE_VALUE_PATTERN = re.compile(r'"(?<!\\"): ?(?:NaN|-?Infinity)(?=\s*[,}])')
JSONP_PREFIX = "jsonFlickrApi("  # Flickr's default, without `nojsoncallback=1`
JSON_START_PATTERN = rf"[{{\[]|{re.escape(JSONP_PREFIX)}"
WRAPPER_KEYS = (
    *("features", "photos", "photoset", "photo"),
    *("data", "items", "results", "records", "rows"),
)
WRAPPED_ITEM_PATH_PATTERN = rf"(?:(?:{'|'.join(WRAPPER_KEYS)})\.)*item"
NON_STRUCTURAL_BYTES = bytes(set(range(256)) - set(b'[]{}"'))


def read_json(stream: IO[bytes], options: ImportOptions) -> Iterator[pl.DataFrame]:
    """Yield raw tables from the JSON documents in `stream`."""
    chunks = _limit_depth(_read_strict_json_chunks(codecs.getreader(options.encoding)(stream)))
    first_chunk = next(chunks)
    try:
        source = ijson.from_iter(chain([first_chunk], chunks))
        values = ijson.items(source, _find_item_path(first_chunk, options), multiple_values=True)
        yield from _build_raw_tables(values, options)
    except ijson.JSONError as error:
        raise UserError(f"invalid JSON ({_describe_parse_error(error)}); correct it.") from error


def _describe_parse_error(error: Exception) -> str:
    """Return the parser's cause and, if it supplies one, the text around the error."""
    message = error.args[0]
    text = message.decode(errors="ignore") if isinstance(message, bytes) else str(message)
    cause, _, excerpt = text.partition("\n")
    excerpt = " ".join(excerpt.rpartition("(right here)")[0].split())
    return cause.rstrip(".") + (f", near {excerpt!r}" if excerpt else "")


def _limit_depth(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield `chunks`, none of which ends inside an escape, or raise past `MAX_JSON_DEPTH`.

    The parser's memory grows with the square of the depth, so it must not see such a chunk.
    """
    depth = quote_count = 0
    for chunk in chunks:
        unescaped = chunk.replace(b"\\\\", b"").replace(b'\\"', b"")
        tokens = np.frombuffer(unescaped.translate(None, NON_STRUCTURAL_BYTES), np.uint8)
        is_quote = tokens == ord('"')
        quote_counts = quote_count + is_quote.cumsum()
        brackets = tokens[~is_quote & (quote_counts % 2 == 0)]
        is_opening = (brackets == ord("[")) | (brackets == ord("{"))
        steps = 2 * is_opening - 1
        if depth + steps.cumsum().max(initial=0) > MAX_JSON_DEPTH:
            raise UserError(
                f"values are nested too deeply (the depth limit is {MAX_JSON_DEPTH}); flatten them."
            )
        depth, quote_count = depth + int(steps.sum()), quote_count + int(is_quote.sum())
        yield chunk


def read_json_lines(stream: TextIO, options: ImportOptions) -> Iterator[pl.DataFrame]:
    """Yield raw tables from `stream`, which has one JSON value per line."""
    return _build_raw_tables(_parse_json_lines(stream), options)


def _parse_json_lines(stream: TextIO) -> Iterator[Any]:
    for line_number, line in enumerate(iter(lambda: read_bounded_line(stream), ""), start=1):
        if line.count("[") + line.count("{") > MAX_JSON_DEPTH:
            next(_limit_depth([line.encode()]))
        try:
            yield json.loads(line) if line.strip() else []
        except json.JSONDecodeError as error:
            raise UserError(
                f"invalid JSON on line {line_number} ({error.msg} at column {error.colno}); "
                "correct or remove it."
            ) from error


def _read_strict_json_chunks(stream: codecs.StreamReader) -> Iterator[bytes]:
    """Yield UTF-8 chunks without the JSONP wrapper, and with null in place of NaN and Infinity.

    Chunks end at a comma, so that no NaN token spans two of them.
    """
    remainder = stream.read(CHUNK_LENGTH).removeprefix(JSONP_PREFIX)
    while text := stream.read(CHUNK_LENGTH):
        chunk, comma, remainder = (remainder + text).rpartition(",")
        if len(remainder) > MAX_RECORD_LENGTH:
            raise UserError(f"a value exceeds {MAX_RECORD_LENGTH:,} characters; shorten it.")
        if comma:
            yield NON_FINITE_VALUE_PATTERN.sub('":null', chunk + comma).encode()
    last_chunk = remainder.rstrip().removesuffix(";").removesuffix(")")
    yield NON_FINITE_VALUE_PATTERN.sub('":null', last_chunk).encode()


def _find_item_path(first_chunk: bytes, options: ImportOptions) -> str:
    """Return the ijson path of the photo objects, or "" for the whole document.

    Their array is under `WRAPPER_KEYS`, or else is the first to have the required fields, or else
    has the most values.
    """
    keys_by_path: defaultdict[str, list[str]] = defaultdict(list)
    with suppress(ijson.JSONError):  # The chunk may end inside a value.
        for path, event, value in ijson.parse(first_chunk):
            if event == "start_map" and re.fullmatch(WRAPPED_ITEM_PATH_PATTERN, path):
                return str(path)
            if event == "map_key":
                key_path = f"{path}.{value}".removeprefix(".")
                keys_by_path[""].append(key_path)
                for match in re.finditer(r"\.item(?=\.)", key_path):
                    keys_by_path[key_path[: match.end()]].append(key_path[match.end() + 1 :])
    for path, keys in keys_by_path.items():
        if not find_missing_columns(list(dict.fromkeys(keys)), options):
            return path
    key_count = len(keys_by_path.pop("", []))
    return next((path for path, keys in keys_by_path.items() if 2 * len(keys) > key_count), "")


def _build_raw_tables(values: Iterable[Any], options: ImportOptions) -> Iterator[pl.DataFrame]:
    records = (record for value in values for record in _extract_records(value))
    for batch_index, batch in enumerate(batched(records, RECORD_BATCH_SIZE, strict=False)):
        if batch_index == 0:
            keys = collect_record_keys(batch)
            # A Flickr response without the `geo` extra is valid; its rows are rejected later.
            if not {"secret", "server"} <= set(keys):
                validate_headers(keys, options)
        yield map_records(batch, options)


def _extract_records(value: Any) -> Iterator[Record]:
    if isinstance(value, list):
        for item in value:
            yield from _extract_records(item)
    elif not isinstance(value, dict) or value.get("stat") == "fail":
        return
    elif value.get("type") == "Feature":
        yield _flatten_geojson_feature(value)
    elif (wrapped := _find_wrapped_value(value)) is not None:
        yield from _extract_records(wrapped)
    else:
        yield _flatten_record(value)


def _find_wrapped_value(record: Record) -> Any:
    """Return the value under one of `WRAPPER_KEYS`, or `None` if `record` itself is a photo."""
    if record.keys().isdisjoint(WRAPPER_KEYS):
        return None
    for key in WRAPPER_KEYS:
        if isinstance(value := record.get(key), list):
            return value
        if isinstance(value, dict):
            sibling_fields = find_column_indices(list(record), {}).keys()
            return None if sibling_fields & {"photographer", "author", "lat", "point"} else value
    return None


def _flatten_geojson_feature(feature: Record) -> Record:
    # `uuid` is a low-priority alias, so an id among the properties takes precedence.
    record = {"uuid": feature["id"]} if "id" in feature else {}
    if isinstance(properties := feature.get("properties"), dict):
        record |= _flatten_record(properties)
    match feature.get("geometry"):
        case {"type": "Point", "coordinates": [lon, lat, *_]}:
            return record | {"latitude": lat, "longitude": lon}
    return record | {"geometry": None}


def _flatten_record(record: Record, prefix: str = "") -> Record:
    """Convert `{"owner": {"nsid": 1}}` to `{"owner.nsid": 1}`, and unwrap Flickr's `_content`."""
    flattened: Record = {}
    for key, value in record.items():
        if isinstance(value, dict | list):
            flattened |= _flatten_value(value, prefix + key)
        else:
            flattened[prefix + key] = value
    return flattened


def _flatten_value(value: Any, path: str) -> Record:
    match value:
        case {"_content": content} | {"tag": content}:
            return _flatten_value(content, path)
        case {"type": "Point", "coordinates": [lon, lat, *_]}:
            return {path: f"POINT ({lon} {lat})"}
        case dict():
            return _flatten_record(value, f"{path}.")
        case [float() | Decimal(), _, *others] if len(others) <= 1:  # coordinates
            items = {f"{path}.{index}": item for index, item in enumerate(value)}
            return {path: f"[{value[0]}, {value[1]}]"} | items
        case [dict() as first, *_] if not first.keys() & {"raw", "_content"}:
            records = [
                _flatten_record(item, f"{path}.") for item in value if isinstance(item, dict)
            ]
            keys = collect_record_keys(records)
            return {key: [record.get(key) for record in records] for key in keys}
        case list():
            return {path: [_unwrap_tag(item) for item in value]}
    return {path: value}


def _unwrap_tag(item: Any) -> Any:
    """Return the text of a Flickr tag object, preferring `raw`, which keeps its spaces."""
    return item.get("raw", item.get("_content")) if isinstance(item, dict) else item
