"""One module a verb, each with a click `command`. A module is imported only when it is called."""
