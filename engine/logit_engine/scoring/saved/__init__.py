"""A model as a JSON file: its keys, the checks on loading, and the steps from earlier formats."""
