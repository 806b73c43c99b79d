"""The user's `config.toml` and a project's `cody.toml`: models, loading and editing."""
