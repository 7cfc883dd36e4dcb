-- +goose Up

-- Steps and trips hold digests and sanitized text only.
CREATE TABLE sessions (
    tenant     text NOT NULL,
    id         text NOT NULL,
    recent     json NOT NULL DEFAULT '{}',
    trips      json NOT NULL DEFAULT '[]',     -- all that an admission reads
    blocked    boolean NOT NULL DEFAULT false, -- a trip refuses calls
    tripped_at timestamptz,                    -- of the latest trip, reset or not
    updated_at timestamptz NOT NULL DEFAULT recourse_now(),
    PRIMARY KEY (id, tenant)
) WITH (fillfactor = 70, toast_tuple_target = 8160);

CREATE INDEX sessions_idle ON sessions (updated_at);
CREATE INDEX sessions_tripped ON sessions (tripped_at, id, tenant) WHERE tripped_at IS NOT NULL;

-- One row for each kind of loop, so that replicas which see it at once count in turn.
CREATE TABLE loop_sightings (
    tenant     text NOT NULL,
    signature  text NOT NULL,
    sessions   json NOT NULL DEFAULT '[]', -- the latest to run into it, and when
    updated_at timestamptz NOT NULL DEFAULT recourse_now(),
    PRIMARY KEY (signature, tenant)
);

CREATE INDEX loop_sightings_idle ON loop_sightings (updated_at);
