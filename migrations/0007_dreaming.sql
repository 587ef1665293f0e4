-- Dreaming's queue, history and budget. None holds a person's words or id.
--
-- A direct conversation's id can be personal. Erasing its owner deletes the conversation, and these
-- rows go with it.

-- Conversations that are due for a pass. Workers fill it from `turns.undreamed`, so that a turn
-- writes nothing here.
CREATE TABLE dream_queue (
    workspace_id bigint NOT NULL,
    conversation identifier NOT NULL,
    agent_id identifier NOT NULL,
    kind conversation_kind NOT NULL,
    due_time timestamptz NOT NULL, -- when a lease or a pause ends
    lease_id uuid,
    failures integer NOT NULL DEFAULT 0, -- in a row; each doubles the pause
    strikes integer NOT NULL DEFAULT 0, -- those that the messages may have caused
    PRIMARY KEY (workspace_id, conversation, agent_id, kind),
    FOREIGN KEY (workspace_id, conversation) REFERENCES conversations ON DELETE CASCADE
);
CREATE INDEX dream_queue_by_time ON dream_queue (workspace_id, due_time);

CREATE TABLE dreams (
    workspace_id bigint NOT NULL,
    dream_id bigint GENERATED ALWAYS AS IDENTITY,
    conversation identifier NOT NULL,
    agent_id identifier NOT NULL,
    kind conversation_kind NOT NULL,
    model text NOT NULL,
    start_time timestamptz NOT NULL,
    end_time timestamptz NOT NULL,
    message_count integer NOT NULL,
    skipped_count integer NOT NULL,
    accepted_count integer NOT NULL,
    observed_count integer NOT NULL,
    retired_count integer NOT NULL,
    refused_counts jsonb NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    failure text,
    PRIMARY KEY (workspace_id, dream_id),
    FOREIGN KEY (workspace_id, conversation) REFERENCES conversations ON DELETE CASCADE
);
CREATE INDEX dreams_by_time ON dreams (workspace_id, end_time);
CREATE INDEX dreams_by_conversation ON dreams (workspace_id, conversation);

-- Tokens spent on the latest day (UTC) on which any were.
CREATE TABLE dream_budgets (
    workspace_id bigint PRIMARY KEY,
    day date NOT NULL,
    tokens bigint NOT NULL
);

-- Tells the replicas that have no model that a worker elsewhere has one.
CREATE TABLE dream_heartbeat (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    alive_until timestamptz NOT NULL
);
