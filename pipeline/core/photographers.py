"""Photographer identity: which values of the `photographer` column are the same person.

A value is either an id, which is compared exactly, or a name, which is compared without case and
spacing. A name belongs to an id if that id, and no other, is credited with it.
"""

import re
from collections.abc import Sequence

import polars as pl

# A number, or a token in which a letter follows a digit, such as a hash or "12345678@N00".
OPAQUE_ID_PATTERN = r"^[0-9]+$|^\S*[0-9]@?[A-Za-z]\S*$"


def normalize_names(names: pl.Expr) -> pl.Expr:
    """Return `names` without case and spacing. Stored digests depend on the result."""
    # Upper-casing first equates ß with ss. U+0307 is the dot that lower-casing İ leaves behind.
    lowercase_names = names.str.normalize("NFKC").str.to_uppercase().str.to_lowercase()
    return lowercase_names.str.replace_all(r"[\s\u0307]", "")


def normalize_name(name: str) -> str:
    """Apply `normalize_names` to one `name`."""
    return str(pl.select(normalize_names(pl.lit(name))).item())


def resolve_identities(photos: pl.DataFrame, scope: Sequence[str] = ()) -> pl.DataFrame:
    """Return a row per distinct `photographer` and `author` of `photos`, which also needs `key`.

    The added columns are `is_id`, `name_key` (the normalized name or credit), `id_count` (the
    number of ids with that `name_key`) and `identity` (the `photographer` value that represents
    the person). Each group of the columns `scope` is resolved independently.
    """
    photographer, is_id = pl.col("photographer"), pl.col("is_id")
    own_key, credit_key = normalize_names(photographer), normalize_names(pl.col("author"))
    has_separate_credit = credit_key.ne(own_key).fill_null(False) & ~photographer.str.contains(" ")
    is_id_row = (
        pl.col("is_account") | has_separate_credit | photographer.str.contains(OPAQUE_ID_PATTERN)
    )
    namesakes = [*scope, "name_key"]
    ids = pl.when(is_id).then(photographer)
    return (
        photos.lazy()
        .select(
            *scope, "photographer", "author", is_account=pl.col("key").str.starts_with("commons:")
        )
        .unique()
        .with_columns(is_id=is_id_row)
        .with_columns(is_id.any().over(*scope, "photographer"))
        .with_columns(name_key=pl.coalesce(pl.when(is_id).then(credit_key), own_key))
        .with_columns(id_count=ids.drop_nulls().n_unique().over(namesakes))
        .with_columns(
            identity=pl.when(is_id)
            .then(photographer)
            .when(pl.col("id_count") == 1)
            .then(ids.min().over(namesakes))
            .otherwise(pl.when(~is_id).then(photographer).min().over(namesakes))
        )
        .drop("is_account")
        .collect()
    )


def unify_photographers(photos: pl.DataFrame, scope: Sequence[str] = ()) -> pl.DataFrame:
    """Replace each `photographer` of `photos` with its `identity` from `resolve_identities`."""
    spellings = pl.concat([photos["photographer"].unique(), photos["author"].drop_nulls().unique()])
    if pl.select(normalize_names(pl.lit(spellings)).n_unique()).item() == len(spellings):
        return photos  # The usual case, at a fraction of the cost.
    aliases = resolve_identities(photos, scope).filter(pl.col("photographer") != pl.col("identity"))
    columns = [*scope, "photographer"]
    return (
        photos.join(
            aliases.select(*columns, "identity").unique(), columns, "left", maintain_order="left"
        )
        .with_columns(photographer=pl.coalesce("identity", "photographer"))
        .drop("identity")
    )


def find_identities(identities: pl.DataFrame, id_or_name: str) -> list[str]:
    """List the people in `identities` whom `id_or_name` fits. Several means it is ambiguous."""
    if identities.filter("is_id", photographer=id_or_name).height:
        return [id_or_name]
    matches = identities.filter(name_key=normalize_name(id_or_name))
    if re.search(OPAQUE_ID_PATTERN, id_or_name):  # An id does not fit another in a different case.
        matches = matches.filter(pl.col("author").is_not_null() | ~pl.col("is_id"))
    ids = matches.filter("is_id")
    return (matches if ids.is_empty() else ids)["identity"].unique().sort().to_list()


def list_hidden_aliases(
    identities: pl.DataFrame, subject: str, current_photographer: str | None
) -> list[str]:
    """List the `photographer` values in `identities` of the person who was hidden as `subject`.

    `current_photographer` is the present value of the photo from which they were hidden, if it
    still exists. It tells which id a name received, even if the name fits several ids or none.
    """
    is_alias = pl.col("identity") == subject
    if identities.filter("is_id", photographer=subject).is_empty():
        matches = find_identities(identities, current_photographer or subject)
        is_alias = ~pl.col("is_id") & (pl.col("name_key") == normalize_name(subject))
        if len(matches) == 1:
            is_alias |= pl.col("identity") == matches[0]
    return identities.filter(is_alias)["photographer"].unique().sort().to_list()
