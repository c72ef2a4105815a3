"""An analysis as data for JSON, summaries and reports."""
