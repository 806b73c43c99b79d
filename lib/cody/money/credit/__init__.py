"""The user's credit: prices, the balance, and the ledger that keeps it above the floor."""
