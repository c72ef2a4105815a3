"""A model put to work: saving, scoring files, and single cases."""
