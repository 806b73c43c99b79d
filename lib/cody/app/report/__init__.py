"""What users read: results, status, the dashboard and notices."""
