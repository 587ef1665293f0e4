-- Workspaces, and what lets a caller into one.
--
-- Every key and index in the schema leads with the workspace, and there are no triggers, so that
-- Citus can shard by it.

-- Ids compare byte by byte, whatever the database's locale.
CREATE DOMAIN identifier AS text COLLATE "C";

-- Shared by all replicas. The highest id signs turn tokens; the others verify until they expire.
CREATE TABLE signing_secrets (
    secret_id integer PRIMARY KEY,
    secret bytea NOT NULL,
    expire_time timestamptz
);

-- Keys the hashes of accounts, messages and texts. It never changes: bars depend on it.
CREATE TABLE hash_secret (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    secret bytea NOT NULL
);

CREATE TABLE workspaces (
    workspace_id bigint PRIMARY KEY, -- a hash of the name, so that names need no global index
    name text NOT NULL,
    create_time timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE api_keys (
    workspace_id bigint NOT NULL REFERENCES workspaces,
    key_hash bytea NOT NULL,
    key_id identifier NOT NULL,
    scopes text[] NOT NULL,
    label text NOT NULL DEFAULT '',
    create_time timestamptz NOT NULL DEFAULT now(),
    revoke_time timestamptz,
    PRIMARY KEY (workspace_id, key_hash)
);

CREATE TABLE audit_events (
    workspace_id bigint NOT NULL,
    event_id bigint GENERATED ALWAYS AS IDENTITY,
    time timestamptz NOT NULL DEFAULT now(),
    operator text NOT NULL,
    action text NOT NULL,
    person_id identifier,
    target_id text,
    PRIMARY KEY (workspace_id, event_id)
);
CREATE INDEX audit_events_by_person ON audit_events (workspace_id, person_id, event_id)
    WHERE person_id IS NOT NULL;
CREATE INDEX audit_events_by_time ON audit_events (workspace_id, time);
