-- +goose Up

-- Lets a statement that is sent along with its COMMIT check what it assumed.
-- +goose StatementBegin
CREATE FUNCTION rerun_unless(holds boolean, otherwise text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        RAISE serialization_failure USING MESSAGE = otherwise, HINT = 'This is harmless: Recourse runs the transaction again.';
    END IF;
END $$;
-- +goose StatementEnd

-- Unlike a table's CHECK, a domain costs nothing in updates of other columns.
CREATE DOMAIN incident_status AS text CHECK (VALUE IN ('open', 'acknowledged', 'resolved'));
CREATE DOMAIN incident_severity AS text CHECK (VALUE IN ('low', 'medium', 'high'));
CREATE DOMAIN user_message_status AS text CHECK (VALUE IN ('none', 'draft', 'approved', 'rejected'));

-- No index covers a column that a repeat changes, and pages keep room, so a
-- repeat is an update within its page.
CREATE TABLE incidents (
    id                  uuid PRIMARY KEY,
    key                 text COLLATE "C" NOT NULL, -- a digest of what makes two escalations the same fault
    status              incident_status NOT NULL DEFAULT 'open',
    tenant              text NOT NULL,
    tool                text NOT NULL,
    entry               text NOT NULL,
    fingerprint         text NOT NULL,
    reason              text NOT NULL,
    category            text NOT NULL,
    severity            incident_severity NOT NULL,
    circuit             text NOT NULL,
    unknown             boolean NOT NULL, -- counts towards the tenant's limit for unknown errors
    overflow            boolean NOT NULL,
    awaits_review       boolean NOT NULL, -- lists operations, and never resolves by itself
    occurrences         bigint NOT NULL,
    opened_at           timestamptz NOT NULL,
    last_seen_at        timestamptz NOT NULL,
    circuit_closed_at   timestamptz,
    acknowledged_at     timestamptz,
    acknowledged_by     text,
    resolved_at         timestamptz,
    resolved_by         text, -- null if it resolved itself

    -- From the first occurrence.
    user_request        text NOT NULL,
    sanitized_error     text NOT NULL,
    explanation         text NOT NULL,
    runbook             text NOT NULL,
    interpretation_id   uuid,
    raw                 bytea, -- the request as posted, encrypted

    user_message        text NOT NULL,
    user_message_status user_message_status NOT NULL,

    -- Progress along the route.
    notified_at         timestamptz,
    notified_severity   text NOT NULL DEFAULT '',
    steps_taken         integer NOT NULL DEFAULT 0,
    unannounced         boolean NOT NULL DEFAULT false, -- operations arrived since the last notice
    announced_at        timestamptz,
    reminders           integer NOT NULL DEFAULT 0,
    silence_id          uuid,
    due_at              timestamptz -- nothing happens by time alone before this
) WITH (fillfactor = 70);

CREATE UNIQUE INDEX incidents_one_unresolved ON incidents (key) WHERE status <> 'resolved';
CREATE INDEX incidents_unknown ON incidents (tenant) WHERE unknown AND status <> 'resolved';
CREATE INDEX incidents_circuit ON incidents (circuit) WHERE circuit <> '' AND status <> 'resolved';
CREATE INDEX incidents_due ON incidents (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX incidents_silenced ON incidents (silence_id) WHERE silence_id IS NOT NULL;
CREATE INDEX incidents_status ON incidents (status, id);
CREATE INDEX incidents_tenant ON incidents (tenant, id);
CREATE INDEX incidents_tool ON incidents (tool, id);

CREATE TABLE incident_timeline (
    incident_id uuid NOT NULL REFERENCES incidents,
    id          bigint GENERATED ALWAYS AS IDENTITY,
    at          timestamptz NOT NULL,
    kind        text NOT NULL,
    actor       text, -- null for Recourse itself
    key_id      text,
    detail      text NOT NULL,
    PRIMARY KEY (incident_id, id)
);

CREATE TABLE incident_operations (
    incident_id       uuid NOT NULL REFERENCES incidents,
    operation_id      text NOT NULL,
    id                bigint GENERATED ALWAYS AS IDENTITY,
    tool              text NOT NULL,
    user_request      text NOT NULL,
    interpretation_id uuid,
    arrived_at        timestamptz NOT NULL,
    cleared_at        timestamptz,
    cleared_by        text,
    PRIMARY KEY (incident_id, operation_id)
);

CREATE INDEX incident_operations_in_order ON incident_operations (incident_id, id);
CREATE INDEX incident_operations_pending ON incident_operations (incident_id, id) WHERE cleared_at IS NULL;

CREATE TABLE silences (
    id         uuid PRIMARY KEY,
    tenant     text NOT NULL, -- the matcher's; '' covers every tenant
    match      jsonb NOT NULL,
    comment    text NOT NULL,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    ended_by   text
);

CREATE INDEX silences_expiry ON silences (expires_at);

-- One sender at a time serves a destination, across replicas. That keeps
-- events in order, and makes its rate and its flood limit exact.
CREATE TABLE destinations (
    name          text PRIMARY KEY,
    configured_at timestamptz NOT NULL, -- when a replica last had it in its config
    lease_id      uuid,
    leased_until  timestamptz NOT NULL DEFAULT '-infinity',
    not_before    timestamptz NOT NULL DEFAULT 'epoch', -- its rate, or its Retry-After
    woken_at      timestamptz NOT NULL DEFAULT '-infinity'
) WITH (fillfactor = 50);

-- What one destination holds about one incident or digest.
CREATE TABLE tickets (
    subject     uuid NOT NULL, -- the incident's id, or the digest's own
    destination text NOT NULL,
    digest      boolean NOT NULL DEFAULT false,
    tried_at    timestamptz, -- the last attempt to open it
    opened_at   timestamptz,
    reference   text NOT NULL DEFAULT '',
    url         text NOT NULL DEFAULT '',
    refresh_at  timestamptz,
    finished    boolean NOT NULL DEFAULT false, -- a digest whose incidents are all resolved
    PRIMARY KEY (subject, destination)
);

CREATE INDEX tickets_recent ON tickets (tried_at) WHERE tried_at IS NOT NULL;
CREATE INDEX tickets_refresh ON tickets (refresh_at) WHERE refresh_at IS NOT NULL;
CREATE INDEX tickets_open_digests ON tickets (destination) WHERE digest AND NOT finished;

CREATE TABLE deliveries (
    id              uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    subject         uuid NOT NULL,
    destination     text NOT NULL,
    number          integer NOT NULL, -- a ticket's events go out in this order
    event           text NOT NULL,
    alerts          boolean NOT NULL GENERATED ALWAYS AS (event NOT IN ('incident.acknowledged', 'incident.resolved')) STORED,
    note            text NOT NULL, -- one line on the event, for people
    priority        integer NOT NULL,
    status          text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'sent', 'failed', 'digested', 'skipped')),
    digest_id       uuid,
    attempts        integer NOT NULL DEFAULT 0,
    last_error      text,
    created_at      timestamptz NOT NULL,
    queued_at       timestamptz NOT NULL, -- created_at, or when a person had it sent again
    next_attempt_at timestamptz NOT NULL,
    sent_at         timestamptz,
    UNIQUE (subject, destination, number),
    FOREIGN KEY (subject, destination) REFERENCES tickets
);

CREATE INDEX deliveries_pending ON deliveries (destination, next_attempt_at) WHERE status = 'pending';
CREATE INDEX deliveries_failed ON deliveries (destination) WHERE status = 'failed';
CREATE INDEX deliveries_digested ON deliveries (digest_id) WHERE digest_id IS NOT NULL;
CREATE INDEX deliveries_digests ON deliveries (destination, sent_at) WHERE event = 'incident.digest';
