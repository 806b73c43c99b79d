"""The review page of `cody ui`: a thin front end over `cody.Client`, on loopback."""
