"""The manual's path on published projects: `python -m benchmarks.projects [NAME]...`."""
