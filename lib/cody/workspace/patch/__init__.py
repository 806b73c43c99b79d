"""Freezing a copy's changes as a patch, and rebuilding the copy from it."""
