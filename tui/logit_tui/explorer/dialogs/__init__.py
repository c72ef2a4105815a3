"""The dialogs that open from anywhere. None knows another, or a pane."""
