"""The Train pane and its parts."""
