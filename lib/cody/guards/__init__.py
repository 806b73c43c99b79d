"""Command rules and guards: one policy for the session, the worker and the commit.

`layers` reads what users wrote and compiles it into plain values (`model`). Whatever judges a tool
call works on those values and imports the standard library alone, because it runs in a hook.
"""
