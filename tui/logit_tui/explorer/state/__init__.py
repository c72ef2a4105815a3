"""What the explorer knows: the choices, their history, and the work that they set off."""
