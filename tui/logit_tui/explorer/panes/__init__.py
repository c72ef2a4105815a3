"""The eight panes. Each shows views and proposes changes to the Spec."""
