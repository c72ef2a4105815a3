"""Looking through a table: profiles, sorting and searching."""
