"""Running git, and reading files and changes as git sees them."""
