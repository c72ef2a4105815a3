"""The lazy stages of an analysis. Each file's class adds the next ones to the class before it."""
