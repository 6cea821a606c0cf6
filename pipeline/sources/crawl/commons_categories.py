"""Reduction of Wikimedia Commons categories, which are phrases, to their subjects.

Categories follow the English pattern "[part of] subject [in location] [condition]", also around
local names. All patterns are model-written.
"""

import re
from collections.abc import Iterable

MAINTENANCE_PATTERN = re.compile(
    r"^(?:CC|PD|GFDL|FAL|FoP)\b|^(?:media|files?|pages|images?|photos|photographs|pictures"
    r"|uploads|artworks) (?:by|from|with|without|taken|needing|uploaded|missing|lacking|reviewed)\b"
    r"|^(?:taken|uploaded|created|supported) (?:with|by|via|on|from)\b|self-published"
    r"|^(?:quality|featured|valued) (?:images|pictures)|\bwiki(?:data|media|pedia| loves)"
    r"|\b(?:flickr|panoramio|geograph|license|template|user:|known ids|uncategori[sz]ed)\b"
    r"|photographs taken on",
    re.IGNORECASE,
)
# A legal status that thousands of unrelated buildings share.
HERITAGE_REGISTER_PATTERN = re.compile(
    r"cultural (?:heritage|propert)|heritage (?:monuments|buildings|properties)|listed buildings"
    r"|national register of|onroerend erfgoed|beschermde? (?:erfgoed|monument)"
    r"|(?:rijks|gemeentelijke )monumenten|monuments historiques|(?:bau|kultur)denkm[aä]l"
    r"|denkmalgeschützt|bienes de interés cultural",
    re.IGNORECASE,
)
# Only these words are removed before "of", which is also part of "Baths of Caracalla".
PART_PREFIX_PATTERN = re.compile(
    r"^(?:[\w-]+ ){0,2}?(?:interiors?|exteriors?|details?|views?|panoramics|panoramas|photographs"
    r"|images|pictures|fa[cç]ades?|roofs?|ceilings?|entrances?|portals?|doors|windows|naves?"
    r"|choirs?|crypts?|altars?|pulpits?|organs?|courtyards?|cloisters?|collections?|reflections"
    r"|construction|renovation|restoration|history) (?:of|from) (?:the )?",
    re.IGNORECASE,
)
DATE_PATTERN = (
    r"(?:(?:January|February|March|April|May|June|July|August|September|October|November"
    r"|December) )?(?:(?:1[89]|20)\d\d(?:s|(?:-\d\d){0,2})|\d\d?(?:st|nd|rd|th)[- ]century)"
)
DATE_PREFIX_PATTERN = re.compile(rf"^(?:Built in )?{DATE_PATTERN} (?:in (?:the )?|at (?:the )?)?")
CONDITION_SUFFIX_PATTERN = re.compile(
    r"(?: (?:at|by) (?:night|day|dawn|dusk|sunrise|sunset|twilight|(?:the )?blue hour)"
    r"| in (?:the )?(?:spring|summer|autumn|winter|snow|fog|rain|morning|evening|art)"
    rf"| (?:in (?:the )?)?{DATE_PATTERN}| by [a-z ]+| (?:as )?seen from .+| from (?:above|the air)"
    r"| under construction| (?:- [Ii]|i)nterior| (?:- [Ee]|e)xterior| - .+)+$"
)
LOCATION_SEPARATOR_PATTERN = re.compile(r" (?:in|at|inside|near) (?:the )?")
# In "Santa Maria in Trastevere", unlike in "St. Anne's Church in Vilnius", it is part of the name.
DEDICATION_PATTERN = re.compile(
    r"\b(?:San|Santa|Santo|Santi|Sant'\w+|St\.?|Saint)(?: (?!Church|Cathedral|Basilica|Chapel"
    r"|Abbey)[A-Z]\w+)* in "
)


def convert_categories_to_tags(categories: Iterable[str]) -> list[str]:
    """Return the distinct subjects and locations that `categories` name, in order."""
    tags = (tag for category in categories for tag in _extract_subjects(category))
    return list(dict.fromkeys(tags))


def _extract_subjects(category: str) -> list[str]:
    if MAINTENANCE_PATTERN.search(category):
        return []
    phrase = CONDITION_SUFFIX_PATTERN.sub("", re.sub(r" \(.*?\)", "", category))
    phrase = DATE_PREFIX_PATTERN.sub("", phrase)
    # The location is kept, because it is the sight in "Paintings in Saint Bavo Cathedral".
    is_one_name = DEDICATION_PATTERN.search(phrase)
    parts = [phrase] if is_one_name else LOCATION_SEPARATOR_PATTERN.split(phrase)
    subjects = (PART_PREFIX_PATTERN.sub("", part) for part in parts)
    return [
        subject for subject in subjects if subject and not HERITAGE_REGISTER_PATTERN.search(subject)
    ]
