"""Notices to the user's services, and reading the balance from the Billing page."""
