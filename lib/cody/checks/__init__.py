"""What stands between a patch and `apply`."""
