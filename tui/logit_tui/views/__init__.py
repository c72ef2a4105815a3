"""Results as plain tables and charts, shared by the screen, the text summary and the report."""
