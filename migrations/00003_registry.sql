-- +goose Up

CREATE TABLE registry_versions (
    version    integer PRIMARY KEY,
    created_at timestamptz NOT NULL,
    author     text NOT NULL,
    note       text NOT NULL,
    source     text NOT NULL,
    added      integer NOT NULL,
    changed    integer NOT NULL,
    removed    integer NOT NULL
);

-- A version holds only what it changed. The registry at version N is the
-- newest row up to N of each kind and name, unless that row's body is NULL.
-- The type is json, not jsonb, which would respell the numbers of a static response.
CREATE TABLE registry_changes (
    kind    text COLLATE "C" NOT NULL CHECK (kind IN ('entry', 'tool')),
    name    text COLLATE "C" NOT NULL,
    version integer NOT NULL REFERENCES registry_versions,
    body    json
);
CREATE UNIQUE INDEX registry_changes_newest ON registry_changes (kind, name, version DESC);

-- Each built-in catalog that was installed. The last one is the base against
-- which the next upgrade tells admins' edits from its own entries.
CREATE TABLE registry_catalogs (
    id       integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    revision integer NOT NULL,
    digest   bytea NOT NULL,
    entries  json NOT NULL
);
