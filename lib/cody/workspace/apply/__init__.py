"""Writing a patch into the user's files, commits and branches, and taking it back."""
