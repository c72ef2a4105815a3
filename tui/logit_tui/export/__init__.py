"""Reports, tables and scripts for use elsewhere."""
