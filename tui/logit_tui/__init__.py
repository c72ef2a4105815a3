"""The explorer, the command line and the reports. They compute no statistic."""
