-- +goose Up

-- The log. Ids are UUIDv7 made from created_at, so the primary key also serves
-- ranges of time. Indexed text compares by bytes, which is much faster than by locale.
CREATE TABLE interpretations (
    id              uuid PRIMARY KEY,
    created_at      timestamptz NOT NULL,
    tenant          text COLLATE "C" NOT NULL,
    tool            text COLLATE "C" NOT NULL,
    operation_id    text COLLATE "C" NOT NULL,
    attempt         integer NOT NULL,
    action          text NOT NULL,
    entry           text,
    category        text NOT NULL,
    severity        text NOT NULL,
    fingerprint     text COLLATE "C" NOT NULL,
    sanitized_error text NOT NULL,
    user_request    text NOT NULL,
    query           json NOT NULL, -- with sanitized_error, all that a replay needs
    context         json NOT NULL,
    verdict         json NOT NULL, -- less its members that are empty or have a column
    findings        json NOT NULL,
    exchanges       json,
    incident_id     uuid,
    raw             bytea NOT NULL -- the request as posted, encrypted
) WITH (toast_tuple_target = 8160); -- compressing each ordinary row costs more than it saves

CREATE INDEX interpretations_operation ON interpretations (operation_id);
CREATE INDEX interpretations_tool ON interpretations (tool, id);
CREATE INDEX interpretations_tenant ON interpretations (tenant, id) WHERE tenant <> '';
CREATE INDEX interpretations_incident ON interpretations (incident_id, id) WHERE incident_id IS NOT NULL;
CREATE INDEX interpretations_unknown ON interpretations (created_at) INCLUDE (fingerprint) WHERE entry IS NULL;
CREATE INDEX interpretations_unknown_samples ON interpretations (fingerprint, created_at) WHERE entry IS NULL;

-- Who has seen which raw request. Rows outlive the log.
CREATE TABLE interpretation_reveals (
    interpretation_id uuid NOT NULL,
    revealed_by       text NOT NULL,
    key_id            text NOT NULL,
    revealed_at       timestamptz NOT NULL DEFAULT recourse_now()
);

CREATE INDEX interpretation_reveals_by_id ON interpretation_reveals (interpretation_id);

CREATE TABLE operations (
    tenant     text COLLATE "C" NOT NULL,
    id         text COLLATE "C" NOT NULL,
    failures   integer NOT NULL DEFAULT 0,
    tried      text[] NOT NULL DEFAULT '{}', -- tools that have failed in it
    -- True while the last verdict was a RETRY of the unchanged call.
    retrying   boolean NOT NULL DEFAULT false,
    updated_at timestamptz NOT NULL DEFAULT recourse_now(),
    PRIMARY KEY (id, tenant)
) WITH (fillfactor = 80);

CREATE INDEX operations_age ON operations (updated_at);

CREATE TABLE idempotency_keys (
    key_digest        uuid PRIMARY KEY, -- of the tenant and the key
    request_digest    uuid,
    interpretation_id uuid,
    created_at        timestamptz NOT NULL DEFAULT recourse_now()
) WITH (fillfactor = 80);

CREATE INDEX idempotency_keys_age ON idempotency_keys (created_at);
