import json

from pipeline.catalog.crawl.config import WikidataConfig
from pipeline.catalog.crawl.details import parse_entity


def test_recorded_entity_is_parsed_in_the_language_of_wikipedia(shared_data_directory):
    entity = json.loads((shared_data_directory / "replies/wikidata/entity-Q2112.json").read_bytes())
    urls = "https://de.wikipedia.org/w/api.php", "https://commons.wikimedia.org/w/api.php"
    record = parse_entity(entity, *urls, WikidataConfig())
    assert json.loads(record["labels"])["en"] == "Bielefeld"
    assert record["short_description"] == entity["descriptions"]["de"]["value"]
    assert record["sitelink_count"] > 50
    assert record["article_url"] == "https://de.wikipedia.org/wiki/Bielefeld"
    assert record["image_page_url"].startswith("https://commons.wikimedia.org/wiki/File:")
