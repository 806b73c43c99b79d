"""Codex as a worker, on the user's own Codex login."""
