"""Queued tasks, the scheduler that starts them, and suggestions for more."""
