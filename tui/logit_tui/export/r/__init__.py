"""A script and rows with which R repeats the fit."""
