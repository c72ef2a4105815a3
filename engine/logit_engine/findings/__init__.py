"""The checks behind the notices."""
