"""Small programs that a back end starts around a command. They need no package."""
