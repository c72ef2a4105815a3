"""A table or a query of SQLite or PostgreSQL, as the cells that a CSV file of it would have."""
