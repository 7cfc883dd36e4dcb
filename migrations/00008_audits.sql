-- +goose Up

CREATE TABLE audits (
    id         uuid PRIMARY KEY, -- UUIDv7
    created_at timestamptz NOT NULL,
    tenant     text NOT NULL,
    trace_id   text NOT NULL,
    overview   jsonb NOT NULL,
    report     json NOT NULL
);

-- Reports repeat themselves, and lz4 packs megabytes of them several times
-- faster than the default. Some builds of Postgres lack it.
-- +goose StatementBegin
DO $$ BEGIN
    ALTER TABLE audits ALTER report SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
-- +goose StatementEnd

CREATE INDEX audits_tenant ON audits (tenant, id);
CREATE INDEX audits_trace ON audits (trace_id, id);

-- The latest audit of each trace. Trends count only that one, so that auditing
-- a trace again does not double its weight.
CREATE TABLE audited_traces (
    tenant    text NOT NULL,
    trace_key bytea NOT NULL,
    audit_id  uuid NOT NULL UNIQUE REFERENCES audits ON DELETE CASCADE,
    PRIMARY KEY (tenant, trace_key)
);

-- Graded decisions, counted by the minute of their events. A foreign key would
-- be checked for each of up to 10,000 rows, so pruning deletes these itself.
CREATE TABLE audit_counts (
    audit_id      uuid NOT NULL,
    minute        timestamptz, -- NULL: the events have no timestamp
    model         text NOT NULL,
    finding       text NOT NULL, -- the gravest, or ''
    decisions     integer NOT NULL,
    misclassified integer NOT NULL
);

CREATE INDEX audit_counts_audit ON audit_counts (audit_id);
CREATE INDEX audit_counts_minute ON audit_counts (minute);
