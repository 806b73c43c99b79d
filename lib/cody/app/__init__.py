"""What the front ends call: the client, its views, notices, `doctor` and `init`'s proposals."""
