"""`ratchet check`: the gate on a working tree, with no model and no notebook."""
