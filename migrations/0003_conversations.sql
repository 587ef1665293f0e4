-- Conversations, and the turns in them.
--
-- A `conversation` column holds the conversation's id, a line feed, and its connector.

CREATE TABLE conversations (
    workspace_id bigint NOT NULL,
    conversation identifier NOT NULL,
    kind conversation_kind NOT NULL,
    kind_time timestamptz NOT NULL, -- when it took this kind; later turns confirm it unrecorded
    owner_id identifier, -- the human in a direct conversation
    owner_account_key bytea,
    PRIMARY KEY (workspace_id, conversation),
    FOREIGN KEY (workspace_id, owner_account_key) REFERENCES accounts ON DELETE CASCADE
);
CREATE INDEX conversations_by_owner ON conversations (workspace_id, owner_account_key)
    WHERE owner_account_key IS NOT NULL;

-- A message only ever moves down this list.
CREATE TYPE message_state AS ENUM ('whole', 'text_removed', 'retracted', 'erased');

CREATE TABLE turns (
    workspace_id bigint NOT NULL,
    turn_id identifier NOT NULL, -- begins with its time of arrival, so the oldest sort first
    message_key bytea NOT NULL, -- a keyed hash of conversation and message id
    agent_id identifier NOT NULL,
    person_id identifier NOT NULL,
    account_key bytea, -- NULL once the account has left the person, which ends the token
    conversation identifier NOT NULL,
    kind conversation_kind NOT NULL,
    thread_id identifier NOT NULL,
    message_id text NOT NULL,
    state message_state NOT NULL,
    text text, -- with secrets masked; NULL once removed or expired
    link_code_hashes bytea[], -- of the codes that were masked in the text
    undreamed boolean NOT NULL,
    send_time timestamptz NOT NULL,
    edit_time timestamptz,
    token_expire_time timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, turn_id),
    UNIQUE (workspace_id, message_key, agent_id)
);
CREATE INDEX turns_by_person ON turns (workspace_id, person_id);
CREATE INDEX turns_by_conversation ON turns (workspace_id, conversation, send_time);
CREATE INDEX turns_with_text ON turns (workspace_id, token_expire_time) WHERE text IS NOT NULL;
CREATE INDEX turns_undreamed ON turns (workspace_id, conversation, agent_id, kind, send_time)
    WHERE undreamed;

-- What became of a message, for deliveries that are still to come. It names no person.
CREATE TABLE message_marks (
    workspace_id bigint NOT NULL,
    message_key bytea NOT NULL,
    state message_state NOT NULL,
    mark_time timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, message_key)
);
CREATE INDEX message_marks_by_time ON message_marks (workspace_id, mark_time);

-- One row for each human in a thread, so that finding them does not grow with its history.
CREATE TABLE participants (
    workspace_id bigint NOT NULL,
    person_id identifier NOT NULL,
    conversation identifier NOT NULL,
    thread_id identifier NOT NULL,
    account_key bytea NOT NULL,
    active_time timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, person_id, conversation, thread_id),
    FOREIGN KEY (workspace_id, person_id) REFERENCES people ON DELETE CASCADE
);
CREATE INDEX participants_by_thread
    ON participants (workspace_id, conversation, thread_id, active_time);
