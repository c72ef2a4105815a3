"""The formats that store typed values."""
