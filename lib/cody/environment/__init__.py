"""A copy's dependencies, and the sandbox in which its commands run."""
