-- Runs, questions, and the shapes in which context leaves the database.

CREATE TYPE run_status AS ENUM ('running', 'waiting', 'completed', 'failed', 'cancelled');

CREATE TABLE runs (
    workspace_id bigint NOT NULL,
    run_id identifier NOT NULL,
    root_id identifier, -- NULL while only a final status has arrived
    parent_id identifier,
    status run_status NOT NULL DEFAULT 'running',
    create_time timestamptz NOT NULL DEFAULT now(),
    finish_time timestamptz,
    -- The rest is for roots only.
    person_id identifier,
    project text,
    title text,
    deliver_conversation identifier,
    deliver_kind conversation_kind,
    deliver_thread_id text,
    -- The starting turn, copied because a run outlives it.
    turn_id text,
    message_key bytea,
    agent_id text,
    account_key bytea,
    conversation identifier,
    kind conversation_kind,
    -- The title's. NULL for a run that is never listed.
    audience audience,
    scope identifier,
    PRIMARY KEY (workspace_id, run_id),
    FOREIGN KEY (workspace_id, person_id) REFERENCES people ON DELETE CASCADE,
    FOREIGN KEY (workspace_id, root_id) REFERENCES runs ON DELETE CASCADE
);
CREATE INDEX runs_by_person ON runs (workspace_id, person_id, create_time)
    WHERE person_id IS NOT NULL;
CREATE INDEX runs_by_scope ON runs (workspace_id, person_id, scope, create_time)
    WHERE audience <> 'private';
CREATE INDEX runs_by_root ON runs (workspace_id, root_id);
CREATE INDEX runs_by_message ON runs (workspace_id, message_key) WHERE message_key IS NOT NULL;
CREATE INDEX runs_by_destination ON runs (workspace_id, deliver_conversation)
    WHERE deliver_conversation IS NOT NULL;
CREATE INDEX runs_finished ON runs (workspace_id, finish_time) WHERE finish_time IS NOT NULL;

CREATE TABLE questions (
    workspace_id bigint NOT NULL,
    question_id identifier NOT NULL,
    closed boolean NOT NULL,
    end_time timestamptz NOT NULL, -- when it expires, or was closed
    PRIMARY KEY (workspace_id, question_id)
);
CREATE INDEX questions_by_end ON questions (workspace_id, end_time);

-- Closing a question deletes its rows here.
CREATE TABLE waiting_questions (
    workspace_id bigint NOT NULL,
    person_id identifier NOT NULL,
    question_id identifier NOT NULL,
    expire_time timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, person_id, question_id),
    FOREIGN KEY (workspace_id, person_id) REFERENCES people ON DELETE CASCADE,
    FOREIGN KEY (workspace_id, question_id) REFERENCES questions ON DELETE CASCADE
);
CREATE INDEX waiting_questions_by_question ON waiting_questions (workspace_id, question_id);

-- Who is asking, and where the answer will be read.
CREATE TYPE viewer AS (
    person_id text,
    insider boolean,
    agent_id text,
    conversation text,
    kind conversation_kind, -- as the turn, run or request knows it
    latest_kind conversation_kind,
    latest_owner_id text
);

CREATE TYPE turn_view AS (
    viewer viewer,
    turn_id text,
    account_key bytea,
    thread_id text,
    retracted boolean,
    is_bot boolean,
    deactivated boolean,
    send_time timestamptz
);

-- A line for each fact in both texts. There are embeddings only where a model is named.
CREATE TYPE packed_facts AS (lines text, terms text, embeddings bytea[]);

CREATE TYPE stored_fact AS (
    fact_id text,
    person_id text,
    text text,
    kind fact_kind,
    basis fact_basis,
    audience audience,
    created boolean
);

CREATE TYPE person_identity AS (
    person_id text,
    verified boolean,
    name text,
    role text,
    unit text,
    preferred_name text,
    linked_name text,
    display_name text,
    real_name text,
    handle text,
    external_id text,
    offer_open boolean
);

CREATE TYPE other_participant AS (
    person_id text,
    preferred_name text,
    display_name text,
    real_name text,
    handle text,
    external_id text
);

CREATE TYPE listed_run AS (run_id text, project text, title text, status run_status);

CREATE TYPE block AS (
    sender person_identity,
    runs listed_run[],
    waiting_question_count bigint,
    others other_participant[],
    facts packed_facts
);

CREATE TYPE begun_turn AS (turn_id text, replayed boolean, gets_token boolean, block block);

CREATE TYPE run_header AS (
    requester person_identity,
    is_member boolean,
    deactivated boolean,
    role text,
    policies text[],
    root_id text,
    status run_status,
    deliver_conversation text,
    deliver_kind conversation_kind,
    deliver_thread_id text,
    facts packed_facts
);
