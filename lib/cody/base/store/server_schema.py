"""The formats of a shared ledger, oldest first. A released migration is never edited.

The tables match the SQLite file's, so that the same queries read both. Every format keeps
`ledger.format` and the signature of `receive`: that is how an older cody learns to stay out.
"""

_TOKENS = "input output cache_write_5m cache_write_1h cache_read"
_TOKEN_NAMES = ", ".join(f"{kind}_tokens" for kind in _TOKENS.split())
_TOKEN_COLUMNS = ", ".join(f"{kind}_tokens bigint NOT NULL" for kind in _TOKENS.split())
_APPEND_ONLY = ("holds", "reservations", "charges", "settlements", "anchors", "topups", "events")


def _numbered(table: str, columns: str) -> str:
    return f"""CREATE TABLE {table} (
        id bigint PRIMARY KEY DEFAULT next_id('{table}'), at float8 NOT NULL, {columns})"""


def _after_insert(table: str, body: str) -> str:
    return f"""CREATE FUNCTION on_{table}() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN {body}; RETURN NULL; END $$;
        CREATE TRIGGER on_insert AFTER INSERT ON {table}
            FOR EACH ROW EXECUTE FUNCTION on_{table}()"""


_FORMAT_1 = [
    # Its one row is also the lock that every writer takes.
    "CREATE TABLE ledger (id text PRIMARY KEY, format integer NOT NULL)",
    "INSERT INTO ledger VALUES (md5(random()::text || clock_timestamp()::text), 0)",
    """CREATE FUNCTION clock() RETURNS float8 LANGUAGE sql
        AS 'SELECT extract(epoch FROM clock_timestamp())::float8'""",
    # No sequence, which leaves gaps: an anchor names its last charge by the order of the rows.
    """CREATE FUNCTION next_id(name regclass) RETURNS bigint LANGUAGE plpgsql AS $$
        DECLARE free bigint;
        BEGIN
            EXECUTE format('SELECT coalesce(max(id), 0) + 1 FROM %s', name) INTO free;
            RETURN free;
        END $$""",
    # `origin` names a row on the machine that wrote it, so that sending it twice adds it once.
    _numbered(
        "holds",
        """run_id text NOT NULL, amount bigint NOT NULL, emergency text, member text NOT NULL,
        project text NOT NULL, tier text NOT NULL, model text NOT NULL, origin text UNIQUE""",
    ),
    "CREATE INDEX holds_by_run ON holds (run_id)",
    "CREATE INDEX emergencies ON holds (id) WHERE emergency IS NOT NULL",
    _numbered(
        "reservations",
        """hold_id bigint NOT NULL REFERENCES holds, model text NOT NULL, amount bigint NOT NULL,
        origin bigint, UNIQUE (hold_id, origin)""",
    ),
    _numbered(
        "charges",
        f"""hold_id bigint NOT NULL REFERENCES holds,
        reservation_id bigint UNIQUE REFERENCES reservations,
        kind text NOT NULL CHECK (kind IN ('usage', 'estimate', 'free', 'correction')),
        model text NOT NULL, amount bigint NOT NULL, overshoot bigint NOT NULL,
        total bigint NOT NULL, {_TOKEN_COLUMNS},
        late boolean NOT NULL DEFAULT false, origin bigint, UNIQUE (hold_id, origin)""",
    ),
    "CREATE INDEX charges_by_time ON charges (at, id)",
    # Charges written after their time, which an anchor or a cycle's start may already cover.
    "CREATE INDEX backdated ON charges (id) INCLUDE (at, amount) WHERE late OR kind = 'correction'",
    "CREATE VIEW backdated_charges AS SELECT * FROM charges WHERE late OR kind = 'correction'",
    """CREATE TABLE settlements (
        hold_id bigint PRIMARY KEY REFERENCES holds, at float8 NOT NULL, amount bigint NOT NULL,
        last_charge_id bigint NOT NULL DEFAULT next_id('charges') - 1)""",
    _numbered(
        "anchors",
        """amount bigint NOT NULL, estimated integer NOT NULL, source text NOT NULL,
        expected bigint NOT NULL, last_charge_id bigint NOT NULL, last_topup_id bigint NOT NULL""",
    ),
    _numbered("topups", "amount bigint NOT NULL"),
    _numbered("events", "kind text NOT NULL, detail text NOT NULL"),
    "CREATE INDEX events_by_kind ON events (kind, id)",
    "CREATE TABLE members (name text PRIMARY KEY, cap bigint)",
    """CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE 'the ledger is append-only'; END $$""",
    *(
        f"""CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table}
            EXECUTE FUNCTION refuse()"""
        for table in _APPEND_ONLY
    ),
    # Summaries that triggers keep, and that `cody ledger verify` recomputes.
    "CREATE TABLE open_holds (hold_id bigint PRIMARY KEY, spent bigint NOT NULL, seen_at float8)",
    "CREATE TABLE open_reservations (reservation_id bigint PRIMARY KEY)",
    """CREATE TABLE hours (
        hour bigint, member text, spent bigint NOT NULL, in_emergency bigint NOT NULL,
        PRIMARY KEY (hour, member))""",
    _after_insert("holds", "INSERT INTO open_holds VALUES (new.id, 0, clock())"),
    _after_insert("settlements", "DELETE FROM open_holds WHERE hold_id = new.hold_id"),
    _after_insert("reservations", "INSERT INTO open_reservations VALUES (new.id)"),
    _after_insert(
        "charges",
        """DELETE FROM open_reservations WHERE reservation_id = new.reservation_id;
        UPDATE open_holds SET spent = spent + new.amount WHERE hold_id = new.hold_id;
        INSERT INTO hours
            SELECT floor(new.at / 3600), member, new.amount,
                CASE WHEN emergency IS NULL THEN 0 ELSE new.amount END
            FROM holds WHERE id = new.hold_id
            ON CONFLICT (hour, member) DO UPDATE SET spent = hours.spent + excluded.spent,
                in_emergency = hours.in_emergency + excluded.in_emergency""",
    ),
    f"""CREATE FUNCTION add_row(kind_of_row text, sent jsonb, sender text, late_before float8)
        RETURNS void LANGUAGE plpgsql AS $$
        DECLARE
            held bigint := (SELECT id FROM holds WHERE origin = sent->>'hold');
            dated float8 := least((sent->>'at')::float8, clock());
            charged bigint := coalesce((SELECT total FROM charges ORDER BY id DESC LIMIT 1), 0);
        BEGIN CASE kind_of_row
        WHEN 'hold' THEN
            UPDATE open_holds SET seen_at = clock() WHERE hold_id = held;
            INSERT INTO holds (at, run_id, amount, emergency, member, project, tier, model, origin)
                SELECT dated, run_id, amount, emergency, sender, project, tier, model, sent->>'hold'
                FROM jsonb_populate_record(NULL::holds, sent) WHERE held IS NULL;
        WHEN 'reservation' THEN
            INSERT INTO reservations (at, hold_id, model, amount, origin)
                SELECT dated, held, model, amount, id
                FROM jsonb_populate_record(NULL::reservations, sent) ON CONFLICT DO NOTHING;
        WHEN 'charge' THEN
            INSERT INTO charges (at, hold_id, reservation_id, kind, model, amount, overshoot,
                    total, {_TOKEN_NAMES}, late, origin)
                SELECT dated, held,
                    (SELECT id FROM reservations
                     WHERE hold_id = held AND origin = c.reservation_id),
                    kind, model, amount, overshoot, charged + amount, {_TOKEN_NAMES},
                    dated < late_before, id
                FROM jsonb_populate_record(NULL::charges, sent) c ON CONFLICT DO NOTHING;
        WHEN 'settlement' THEN
            -- The machine is back with the true cost, so a guess that `recover` made is undone.
            INSERT INTO charges (at, hold_id, kind, model, amount, overshoot, total, {_TOKEN_NAMES})
                SELECT min(at), held, 'correction', min(model), -sum(amount), 0,
                    charged - sum(amount), 0, 0, 0, 0, 0
                FROM charges WHERE hold_id = held AND origin IS NULL HAVING sum(amount) != 0;
            INSERT INTO settlements (hold_id, at, amount)
                SELECT held, dated, spent FROM open_holds WHERE hold_id = held;
        END CASE; END $$""",
    # Takes the lock and a machine's rows, unless that machine expects another ledger or format.
    """CREATE FUNCTION receive(expected_id text, expected_format integer, batch jsonb)
        RETURNS TABLE (ledger_id text, format integer, now float8, terms_id bigint, terms text,
            credits bigint)
        LANGUAGE plpgsql AS $$
        DECLARE
            sent jsonb;
            late_before float8;
        BEGIN
            IF batch IS NULL THEN
                SELECT l.id, l.format INTO ledger_id, format FROM ledger l;
            ELSE
                SELECT l.id, l.format INTO ledger_id, format FROM ledger l FOR UPDATE;
            END IF;
            SELECT id, detail INTO terms_id, terms FROM events
                WHERE kind = 'config' ORDER BY id DESC LIMIT 1;
            IF ledger_id = expected_id AND format = expected_format THEN
                -- The first machine's history comes before the terms, and in its own order.
                late_before := CASE WHEN terms IS NULL THEN 0
                    ELSE greatest(clock() - 60, (SELECT max(at) FROM anchors)) END;
                FOR sent IN SELECT jsonb_array_elements(batch->'rows') LOOP
                    PERFORM add_row(sent->>'type', sent, batch->>'member', late_before);
                END LOOP;
            END IF;
            now := clock();
            credits := (SELECT count(*) FROM topups)
                + (SELECT count(*) FROM anchors WHERE source != 'cycle');
            RETURN NEXT;
        END $$""",
]

MIGRATIONS = [_FORMAT_1]
