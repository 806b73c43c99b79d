"""The SQLite file behind the ledger and the run records. All of cody's SQL is here."""
