"""The network model, and the parts of a result that follow from it."""
