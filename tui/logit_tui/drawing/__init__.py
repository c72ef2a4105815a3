"""Tables and charts as lines of terminal text."""
