"""Reports and single tables as Word files, set as a journal would have them."""
