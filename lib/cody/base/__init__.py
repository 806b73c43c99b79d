"""What every package stands on: plain values, the catalogue, the config and the store."""
