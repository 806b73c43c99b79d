"""The loopback meter, which reserves and charges each of a worker's requests."""
