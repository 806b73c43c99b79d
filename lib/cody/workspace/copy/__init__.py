"""Making a copy of the user's tree, and keeping a record of its start."""
