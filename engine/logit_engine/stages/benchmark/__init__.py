"""What the simple model leaves on the table, and how to win it back."""
