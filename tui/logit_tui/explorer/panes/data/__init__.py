"""The Data pane and its parts."""
