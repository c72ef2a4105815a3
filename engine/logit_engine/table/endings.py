"""The file endings that are read. Imports nothing, so that a file picker starts at once."""

TEXT = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
COLUMNAR = (".parquet", ".pq", ".feather", ".arrow", ".arrows", ".ipc")
STATISTICAL = (".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt")
# Not among the others, as a folder of parts or a zip file may have a Thumbs.db beside its tables.
DATABASES = (".sqlite", ".sqlite3", ".db")

SUFFIXES = (*TEXT, *COMPRESSED, *WORKBOOKS, *COLUMNAR, *STATISTICAL)
READABLE = "CSV, Excel, Parquet, SQLite, Stata, SPSS or SAS"
