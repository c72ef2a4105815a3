"""The ways to ask the user something, which panes and dialogs share."""
