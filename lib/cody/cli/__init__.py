"""The command line. Each module under `verbs` is one verb: it parses, calls and prints."""
