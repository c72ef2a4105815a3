"""Charts as pictures: inside a web page, or as SVG and PNG files."""
