-- +goose Up

-- Sessions of the web console, and the one-time links that lead to one.
CREATE TABLE console_tokens (
    hash       bytea PRIMARY KEY,
    kind       text NOT NULL CHECK (kind IN ('session', 'link')),
    -- The hash of the API key that it stands for. Encrypted, because an admin
    -- key from the environment may be weak enough to guess from its hash.
    key_hash   bytea NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE INDEX console_tokens_expiry ON console_tokens (expires_at);

-- The log, counted for the overview: once for each width of bar in its chart.
CREATE TABLE verdict_counts (
    step      interval NOT NULL,
    tenant    text NOT NULL, -- '' counts all tenants together
    bucket    timestamptz NOT NULL,
    dimension text NOT NULL CHECK (dimension IN ('all', 'tool', 'entry')),
    name      text NOT NULL,
    retry     bigint NOT NULL,
    fallback  bigint NOT NULL,
    escalate  bigint NOT NULL,
    ignore    bigint NOT NULL,
    PRIMARY KEY (step, tenant, bucket, dimension, name)
) WITH (fillfactor = 70);

-- verdict_counts holds exactly the interpretations whose ids are below this.
CREATE TABLE verdict_counts_progress (
    only_row      boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    counted_below uuid NOT NULL
);

INSERT INTO verdict_counts_progress (counted_below) VALUES ('00000000-0000-0000-0000-000000000000');
