"""Text calls with no tools, on the credit or the subscription."""
