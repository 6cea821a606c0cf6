"""Clients for the services that supply the catalog: OpenStreetMap, Wikidata and Wikipedia."""
