"""The ledger of the credit, and the meter that spends from it."""
