import pytest

from pipeline.sources.crawl.commons_categories import convert_categories_to_tags

EXPECTED_TAGS = {
    "Gravensteen at night": ["Gravensteen"],
    "Pont Neuf (Paris) by night in the 2010s": ["Pont Neuf"],
    "Eiffel Tower seen from Trocadéro": ["Eiffel Tower"],
    "Cologne Cathedral - Interior": ["Cologne Cathedral"],
    "Remote views of the Belfry of Ghent": ["Belfry of Ghent"],
    "Stained-glass windows of Chartres Cathedral": ["Chartres Cathedral"],
    "Paintings in Saint Bavo Cathedral": ["Paintings", "Saint Bavo Cathedral"],
    "St. Anne Church in Vilnius": ["St. Anne Church", "Vilnius"],
    "19th-century houses in Lyon": ["houses", "Lyon"],
    "Gentse Feesten 2015": ["Gentse Feesten"],
    "May 2015 in Ghent": ["Ghent"],
    "Onroerend erfgoed in Gent": ["Gent"],
    "Grade II listed buildings in Bath": ["Bath"],
    "Taken with Nikon D90": [],
    "Baths of Caracalla": ["Baths of Caracalla"],
    "Santa Maria in Trastevere (Rome) - Facade": ["Santa Maria in Trastevere"],
    "St Martin in the Fields": ["St Martin in the Fields"],
    "10 Downing Street": ["10 Downing Street"],
}


@pytest.mark.parametrize(("category", "expected"), EXPECTED_TAGS.items())
def test_category_is_reduced_to_its_subject_and_location(category, expected):
    assert convert_categories_to_tags([category]) == expected
