"""The programs that do a run's work, behind one protocol, and what all of them are held to."""
