"""The eight panes and their parts. No pane knows another."""
