"""The file endings that are read. Imports nothing, so that a file picker starts at once."""

TEXT = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
COLUMNAR = (".parquet", ".pq", ".feather", ".arrow", ".arrows", ".ipc")
STATISTICAL = (".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt")

SUFFIXES = (*TEXT, *COMPRESSED, *WORKBOOKS, *COLUMNAR, *STATISTICAL)
READABLE = "CSV, Excel, Parquet, Stata, SPSS or SAS"
