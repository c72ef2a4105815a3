"""The Evaluate pane and its parts."""
