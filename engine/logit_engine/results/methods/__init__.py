"""A paragraph for a paper, on the choices that were really made."""
