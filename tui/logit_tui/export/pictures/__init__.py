"""Charts as SVG, for the web page."""
