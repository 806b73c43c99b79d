"""The copy, the patch, apply and undo. No other package runs git."""
