-- +goose Up

-- A busy circuit's row is rewritten by every batch. Nothing indexed changes
-- while it stays closed, and the pages are kept half empty, so those updates
-- stay within their page.
CREATE TABLE circuits (
    id         text COLLATE "C" PRIMARY KEY, -- a digest of tenant, tool or provider, and feature
    tenant     text NOT NULL,
    tool       text NOT NULL,    -- on a provider's circuit, the last tool to change it
    provider   text NOT NULL,    -- '' unless a provider's tools share the circuit
    feature    text NOT NULL,
    state      text NOT NULL DEFAULT 'CLOSED',
    due_at     timestamptz,      -- when time alone next changes the state
    machine    json,             -- all that an admission reads
    tally      json,             -- the rolling window
    updated_at timestamptz NOT NULL DEFAULT recourse_now()
) WITH (fillfactor = 50, toast_tuple_target = 8160);

CREATE INDEX circuits_due ON circuits (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE circuit_transitions (
    id                 uuid PRIMARY KEY,
    seq                bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    circuit_id         text NOT NULL, -- no foreign key: the log outlives an idle circuit
    tenant             text NOT NULL,
    feature            text NOT NULL,
    at                 timestamptz NOT NULL,
    detail             json NOT NULL,
    review             json,
    -- Set on a trip until one of these tools reports a result, or the circuit closes.
    awaited_fallbacks  jsonb,
    fallback_tool      text,
    fallback_succeeded boolean
);

CREATE INDEX circuit_transitions_circuit ON circuit_transitions (circuit_id, seq);
CREATE INDEX circuit_transitions_at ON circuit_transitions (at);
CREATE INDEX circuit_transitions_awaiting ON circuit_transitions (tenant, feature) WHERE awaited_fallbacks IS NOT NULL;
