-- +goose Up

-- Every rule reads the time here, so replicas agree and tests can move it.
CREATE FUNCTION recourse_now() RETURNS timestamptz LANGUAGE sql STABLE AS 'SELECT now()';

CREATE TABLE api_keys (
    id         uuid PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    name       text NOT NULL,
    role       text NOT NULL CHECK (role IN ('caller', 'oncall', 'admin')),
    tenant     text NOT NULL, -- '' leaves the key unbound
    created_by text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT recourse_now(),
    revoked_at timestamptz
);
