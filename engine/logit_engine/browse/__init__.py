"""Looking through a table: profiles, an overview, gaps, correlations, sorting and searching."""
