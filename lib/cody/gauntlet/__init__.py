"""The gates that work must pass: tests, CRAP, mutants, duplicates and any command."""
