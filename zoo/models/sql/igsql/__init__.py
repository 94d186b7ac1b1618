"""IGSQL: a graph that carries the schema from turn to turn (Cai and Wan, 2020)."""
