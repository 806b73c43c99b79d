"""Putting finished patches into the user's files, and taking them back."""
