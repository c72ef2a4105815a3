"""The Model pane and its parts."""
