"""The ledger's formats, oldest first. A released migration is never edited.

Amounts are nano-dollars, and `at` is seconds since the epoch.
"""

_APPEND_ONLY = ("holds", "reservations", "charges", "settlements", "anchors", "topups", "events")

_FORMAT_1 = [
    """CREATE TABLE holds (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, run_id TEXT NOT NULL,
        amount INTEGER NOT NULL, emergency TEXT)""",
    "CREATE INDEX holds_by_run ON holds (run_id)",
    "CREATE INDEX emergencies ON holds (id) WHERE emergency IS NOT NULL",
    """CREATE TABLE reservations (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, hold_id INTEGER NOT NULL REFERENCES holds,
        model TEXT NOT NULL, amount INTEGER NOT NULL)""",
    # `total` is the sum of all charges up to this one, so that a balance needs no scan.
    """CREATE TABLE charges (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, hold_id INTEGER NOT NULL REFERENCES holds,
        reservation_id INTEGER UNIQUE REFERENCES reservations,
        kind TEXT NOT NULL CHECK (kind IN ('usage', 'estimate', 'free', 'correction')),
        model TEXT NOT NULL, amount INTEGER NOT NULL, overshoot INTEGER NOT NULL,
        total INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
        cache_write_5m_tokens INTEGER NOT NULL, cache_write_1h_tokens INTEGER NOT NULL,
        cache_read_tokens INTEGER NOT NULL)""",
    "CREATE INDEX charges_by_time ON charges (at)",
    "CREATE INDEX charges_by_hold ON charges (hold_id)",
    "CREATE INDEX corrections ON charges (id) WHERE kind = 'correction'",
    """CREATE TABLE settlements (
        hold_id INTEGER PRIMARY KEY REFERENCES holds, at REAL NOT NULL, amount INTEGER NOT NULL)""",
    # The ids say which rows an anchor already includes. A clock that jumps cannot change that.
    """CREATE TABLE anchors (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, amount INTEGER NOT NULL,
        estimated INTEGER NOT NULL, source TEXT NOT NULL, expected INTEGER NOT NULL,
        last_charge_id INTEGER NOT NULL, last_topup_id INTEGER NOT NULL)""",
    "CREATE TABLE topups (id INTEGER PRIMARY KEY, at REAL NOT NULL, amount INTEGER NOT NULL)",
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL)""",
    "CREATE INDEX events_by_kind ON events (kind, id)",
    *(
        f"""CREATE TRIGGER {table}_no_{action} BEFORE {action} ON {table}
            BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"""
        for table in _APPEND_ONLY
        for action in ("update", "delete")
    ),
    """CREATE TABLE runs (
        id TEXT PRIMARY KEY, at REAL NOT NULL, status TEXT NOT NULL, record TEXT NOT NULL)""",
    "CREATE INDEX runs_by_status ON runs (status)",
    """CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, due_at REAL NOT NULL,
        title TEXT NOT NULL, body TEXT NOT NULL, tries INTEGER NOT NULL DEFAULT 0,
        reached TEXT NOT NULL DEFAULT '[]', problem TEXT)""",
    # Summaries that triggers keep, and that `cody ledger verify` recomputes.
    "CREATE TABLE open_holds (hold_id INTEGER PRIMARY KEY, spent INTEGER NOT NULL)",
    "CREATE TABLE open_reservations (reservation_id INTEGER PRIMARY KEY)",
    """CREATE TABLE hours (
        hour INTEGER PRIMARY KEY, spent INTEGER NOT NULL, in_emergency INTEGER NOT NULL)""",
    """CREATE TRIGGER on_hold AFTER INSERT ON holds
        BEGIN INSERT INTO open_holds VALUES (new.id, 0); END""",
    """CREATE TRIGGER on_settlement AFTER INSERT ON settlements
        BEGIN DELETE FROM open_holds WHERE hold_id = new.hold_id; END""",
    """CREATE TRIGGER on_reservation AFTER INSERT ON reservations
        BEGIN INSERT INTO open_reservations VALUES (new.id); END""",
    """CREATE TRIGGER on_charge AFTER INSERT ON charges BEGIN
        DELETE FROM open_reservations WHERE reservation_id = new.reservation_id;
        UPDATE open_holds SET spent = spent + new.amount WHERE hold_id = new.hold_id;
        INSERT INTO hours
            SELECT CAST(new.at / 3600 AS INTEGER), new.amount, new.amount * (emergency IS NOT NULL)
            FROM holds WHERE id = new.hold_id
            ON CONFLICT (hour) DO UPDATE SET
                spent = spent + excluded.spent, in_emergency = in_emergency + excluded.in_emergency;
    END""",
]

_LABELS = ("member", "project", "tier", "model")
_FORMAT_2 = [
    """CREATE TABLE run_events (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, run_id TEXT NOT NULL, event TEXT NOT NULL,
        status TEXT NOT NULL)""",
    """UPDATE runs SET record = json_set(record, '$.applied_at', (
         SELECT max(at) FROM events
         WHERE kind = 'applied' AND json_extract(detail, '$.run_id') = runs.id))
       WHERE status = 'applied' AND json_valid(record)""",
    """CREATE TABLE queue (
        id INTEGER PRIMARY KEY, run_id TEXT NOT NULL UNIQUE, is_queued INTEGER NOT NULL DEFAULT 1,
        priority INTEGER NOT NULL, place INTEGER NOT NULL, spare INTEGER NOT NULL,
        budget INTEGER NOT NULL, root TEXT NOT NULL, branch TEXT, parents TEXT NOT NULL,
        key TEXT, batch INTEGER, problem TEXT)""",
    "CREATE INDEX queue_in_order ON queue (priority DESC, place) WHERE is_queued",
    "CREATE INDEX queue_by_key ON queue (key)",
    "CREATE INDEX queue_by_batch ON queue (batch)",
    "CREATE TABLE queued_tasks (run_id TEXT PRIMARY KEY, task TEXT NOT NULL)",
    "CREATE TABLE batches (id INTEGER PRIMARY KEY, session TEXT NOT NULL, stopped_because TEXT)",
    """CREATE TRIGGER on_leaving_queue AFTER UPDATE OF status ON runs
       WHEN old.status = 'queued' AND new.status != 'queued' BEGIN
        UPDATE queue SET is_queued = 0 WHERE run_id = new.id;
        DELETE FROM queued_tasks WHERE run_id = new.id;
    END""",
    # A hold carries its own labels, so that money needs no run record.
    *(f"ALTER TABLE holds ADD {name} TEXT NOT NULL DEFAULT ''" for name in _LABELS),
    "DROP TRIGGER holds_no_update",
    """UPDATE holds SET (project, tier, model) = (
         SELECT coalesce(json_extract(record, '$.project'), ''),
           coalesce(json_extract(record, '$.tier'), json_extract(record, '$.kind'), ''),
           coalesce(json_extract(record, '$.model'), '')
         FROM runs WHERE runs.id = run_id)
       WHERE run_id IN (SELECT id FROM runs WHERE json_valid(record))""",
    """CREATE TRIGGER holds_no_update BEFORE update ON holds
       BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
    # Charges written after their time, which an anchor or a cycle's start may already cover.
    """CREATE VIEW backdated_charges AS
       SELECT id, at, amount FROM charges INDEXED BY corrections WHERE kind = 'correction'""",
    # One row while this machine uses a shared ledger.
    "CREATE TABLE sharing (state TEXT NOT NULL)",
]

MIGRATIONS = [_FORMAT_1, _FORMAT_2]
