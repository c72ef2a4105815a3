"""The Prepare pane and its parts."""
