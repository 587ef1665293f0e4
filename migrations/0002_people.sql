-- People, their accounts, and the names that agents know them by.

CREATE TABLE people (
    workspace_id bigint NOT NULL,
    person_id identifier NOT NULL,
    is_member boolean NOT NULL,
    deactivated boolean NOT NULL DEFAULT false,
    name text NOT NULL DEFAULT '',
    role text NOT NULL DEFAULT '',
    unit text NOT NULL DEFAULT '',
    job_title text NOT NULL DEFAULT '',
    policies text[] NOT NULL DEFAULT '{}',
    update_time timestamptz, -- the directory's; NULL for a guest
    dream_barrier_time timestamptz, -- Dreaming may use only messages sent after it
    -- Set once any of their accounts has a name or a link. Until then no linked name is looked for.
    may_have_linked_name boolean NOT NULL DEFAULT false,
    title_words tsvector NOT NULL DEFAULT '', -- each word begins with the workspace
    search_words tsvector NOT NULL DEFAULT '',
    PRIMARY KEY (workspace_id, person_id)
);
CREATE INDEX people_by_title ON people USING gin (title_words) WITH (gin_pending_list_limit = 64);
CREATE INDEX people_by_words ON people USING gin (search_words) WITH (gin_pending_list_limit = 64);

-- Every turn updates its account; the spare room keeps those updates off the indexes.
CREATE TABLE accounts (
    workspace_id bigint NOT NULL,
    account_key bytea NOT NULL, -- a keyed hash of connector and external id
    person_id identifier NOT NULL,
    connector identifier NOT NULL,
    external_id identifier NOT NULL,
    display_name text NOT NULL DEFAULT '',
    real_name text NOT NULL DEFAULT '',
    handle text NOT NULL DEFAULT '',
    is_bot boolean NOT NULL DEFAULT false,
    insider boolean NOT NULL DEFAULT false,
    label_time timestamptz, -- of the news that set the three labels
    flag_time timestamptz, -- of the news that set the two flags
    claim_time timestamptz, -- of the directory record that last listed it
    barrier_time timestamptz, -- from account_barriers, so that a turn needs no second look-up
    search_words tsvector NOT NULL DEFAULT '',
    PRIMARY KEY (workspace_id, account_key),
    FOREIGN KEY (workspace_id, person_id) REFERENCES people ON DELETE CASCADE
) WITH (fillfactor = 85);
CREATE INDEX accounts_by_person ON accounts (workspace_id, person_id);
CREATE INDEX accounts_by_words ON accounts USING gin (search_words)
    WITH (gin_pending_list_limit = 64);

CREATE TYPE person_account AS (
    connector text,
    external_id text,
    display_name text,
    real_name text,
    handle text,
    is_bot boolean,
    insider boolean
);

-- Messages sent before an account was erased, or left its owner, are refused.
CREATE TABLE account_barriers (
    workspace_id bigint NOT NULL,
    account_key bytea NOT NULL,
    barrier_time timestamptz NOT NULL,
    erase_time timestamptz, -- directory records older than this are stale too
    PRIMARY KEY (workspace_id, account_key)
);

-- Of two reports with the same time, the kind that comes later here wins: it shows less.
CREATE TYPE conversation_kind AS ENUM ('direct', 'public', 'group', 'external');

CREATE TABLE actors (
    workspace_id bigint NOT NULL,
    account_key bytea NOT NULL,
    agent_id identifier NOT NULL,
    preferred_name text,
    -- The message that last set or cleared the name. The turn id settles equal times.
    name_time timestamptz,
    name_turn_id identifier,
    name_message_key bytea,
    name_message_id text,
    name_conversation text,
    name_conversation_kind conversation_kind,
    name_thread_id text,
    name_excerpt text,
    linked_name_barrier timestamptz, -- when it cleared a name that it had only through a link
    offer_turn_id identifier,
    offer_time timestamptz,
    wrong_link_codes integer NOT NULL DEFAULT 0,
    wrong_link_code_time timestamptz,
    PRIMARY KEY (workspace_id, account_key, agent_id),
    FOREIGN KEY (workspace_id, account_key) REFERENCES accounts ON DELETE CASCADE
);
CREATE INDEX actors_with_names ON actors (workspace_id, account_key, agent_id)
    INCLUDE (preferred_name) WHERE preferred_name IS NOT NULL;
CREATE INDEX actors_by_name_message ON actors (workspace_id, name_message_key)
    WHERE name_message_key IS NOT NULL;

-- A used code stays as long as its turn, so that no retry issues or spends it again.
CREATE TABLE link_codes (
    workspace_id bigint NOT NULL,
    code_hash bytea NOT NULL,
    link_id identifier NOT NULL,
    account_key bytea NOT NULL,
    agent_id identifier NOT NULL,
    expire_time timestamptz NOT NULL,
    used boolean NOT NULL DEFAULT false,
    spender_key bytea,
    spender_turn_id text,
    PRIMARY KEY (workspace_id, code_hash),
    FOREIGN KEY (workspace_id, account_key, agent_id) REFERENCES actors ON DELETE CASCADE
);
CREATE INDEX link_codes_by_actor ON link_codes (workspace_id, account_key, agent_id);
CREATE INDEX link_codes_by_spender ON link_codes (workspace_id, spender_key);
CREATE INDEX link_codes_by_link ON link_codes (workspace_id, link_id);
CREATE INDEX link_codes_by_expiry ON link_codes (workspace_id, expire_time);

-- A link is two rows, one from each side.
CREATE TABLE links (
    workspace_id bigint NOT NULL,
    account_key bytea NOT NULL,
    agent_id identifier NOT NULL,
    other_account_key bytea NOT NULL,
    link_id identifier NOT NULL,
    create_time timestamptz NOT NULL,
    expire_time timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, account_key, agent_id, other_account_key),
    FOREIGN KEY (workspace_id, account_key, agent_id) REFERENCES actors ON DELETE CASCADE,
    FOREIGN KEY (workspace_id, other_account_key, agent_id) REFERENCES actors ON DELETE CASCADE
);
CREATE INDEX links_by_other_side ON links (workspace_id, other_account_key, agent_id);
CREATE INDEX links_by_id ON links (workspace_id, link_id);
CREATE INDEX links_by_expiry ON links (workspace_id, expire_time);

-- A browser's session, or a one-time link that opens one. It ends with the key behind it.
CREATE TABLE sign_ins (
    workspace_id bigint NOT NULL,
    secret_hash bytea NOT NULL,
    is_link boolean NOT NULL,
    key_hash bytea NOT NULL,
    person_id identifier, -- whose card it opens; NULL for an operator
    account_key bytea, -- the account that the link was sent to
    expire_time timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, secret_hash),
    FOREIGN KEY (workspace_id, key_hash) REFERENCES api_keys ON DELETE CASCADE,
    FOREIGN KEY (workspace_id, person_id) REFERENCES people ON DELETE CASCADE
);
CREATE INDEX sign_ins_by_person ON sign_ins (workspace_id, person_id);
CREATE INDEX sign_ins_by_expiry ON sign_ins (workspace_id, expire_time);
