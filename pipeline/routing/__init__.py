"""Travel costs: times, distances and paths along streets, or else estimated from straight lines."""
