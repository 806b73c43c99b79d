"""The mutant gate, and a driver for each mutation tester."""
