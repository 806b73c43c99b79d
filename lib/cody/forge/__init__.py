"""Pull requests on GitHub, through the user's own `gh`."""
