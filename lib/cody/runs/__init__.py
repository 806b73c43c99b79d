"""The life of a run and of an ask: start, supervise, questions, recover, clean."""
