"""Vector tiles of streets, water and parks, for maps that have no raster tiles."""
