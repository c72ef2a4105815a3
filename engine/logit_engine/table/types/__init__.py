"""What a column's cells hold: numbers, dates, levels or identifiers."""
