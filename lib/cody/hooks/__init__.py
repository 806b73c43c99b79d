"""What runs inside a host's session.

Each hook is a module with `main(folders) -> int`.

Those that `events` serves together also have `respond(session) -> Answer`.
"""
