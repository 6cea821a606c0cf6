"""Truncation of an article's introduction to a summary."""

import re

from pipeline.sources.config import WikipediaCrawlConfig

SENTENCE_END_PATTERN = re.compile(
    r"(?P<word>\w*)(?P<mark>[.!?])[\"”»)]* (?=(?P<next>\w))|[。！？।]"
)
# A missed boundary only lengthens the summary, so every short token counts as an abbreviation.
MAX_ABBREVIATION_LENGTH = 3
LONG_ABBREVIATIONS = {"approx", "blvd", "capt", "corp", "dept", "mons", "prof"}  # model-written


def truncate_summary(text: str, config: WikipediaCrawlConfig = WikipediaCrawlConfig()) -> str:
    """Return the first sentences of `text`, within the sentence and length limits of `config`.

    The service's own `exsentences` is not used, because it ends a sentence at "St.".
    """
    text = " ".join(text.split())
    ends = [match.end() for match in SENTENCE_END_PATTERN.finditer(text) if _is_boundary(match)]
    ends = [*ends, len(text)][: config.max_summary_sentences]
    if fitting_ends := [end for end in ends if end <= config.max_summary_length]:
        return text[: fitting_ends[-1]].rstrip()
    return text[: config.max_summary_length - 1].rsplit(" ", 1)[0] + "…"


def _is_boundary(match: re.Match[str]) -> bool:
    if match["mark"] != ".":
        return True
    word = match["word"]
    is_abbreviation = 0 < len(word) <= MAX_ABBREVIATION_LENGTH or word.lower() in LONG_ABBREVIATIONS
    return not is_abbreviation and not match["next"].islower()
