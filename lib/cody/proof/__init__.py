"""The evidence for and against a patch, and the verdict that follows from it."""
