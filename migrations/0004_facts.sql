-- Facts, where they came from, and what they were before.

CREATE TYPE fact_kind AS ENUM ('preference', 'communication_style', 'background');
CREATE TYPE fact_basis AS ENUM ('stated', 'observed');
CREATE TYPE audience AS ENUM ('private', 'conversation', 'workspace');
CREATE TYPE source_channel AS ENUM ('tool', 'card', 'dream');

CREATE TABLE facts (
    workspace_id bigint NOT NULL,
    create_time timestamptz NOT NULL,
    write_time timestamptz NOT NULL, -- also the etag
    expire_time timestamptz, -- for an observation
    kind fact_kind NOT NULL,
    basis fact_basis NOT NULL,
    audience audience NOT NULL,
    dreamed boolean NOT NULL, -- counts against Dreaming's cap rather than the person's own
    person_id identifier NOT NULL,
    scope identifier NOT NULL, -- see scope_of
    fact_id identifier NOT NULL,
    text_key bytea NOT NULL, -- a keyed hash of the text, without letter case
    text text NOT NULL,
    terms text NOT NULL, -- what search matches, joined by spaces
    embedding_model text,
    embedding bytea,
    -- What a block or Recall needs of it, as one value: sending each field costs more than finding
    -- the row. No part can hold a tab or a line feed. By code point, lines sort by person, with
    -- their background apart, stated before observed, and then the newest first. A person's copies
    -- of a text end alike.
    line text NOT NULL GENERATED ALWAYS AS (
        person_id || CASE kind WHEN 'background' THEN E'\tb\t' ELSE E'\tp\t' END
        || CASE basis WHEN 'stated' THEN '0' WHEN 'observed' THEN '1' END
        || lpad(to_hex((extract(epoch FROM '4000-01-01Z' - write_time) * 1e6)::bigint), 14, '0')
        || CASE kind WHEN 'preference' THEN E'\tp' WHEN 'communication_style' THEN E'\tc'
                     WHEN 'background' THEN E'\tb' END
        || CASE basis WHEN 'stated' THEN 's' WHEN 'observed' THEN 'o' END
        || CASE audience WHEN 'private' THEN 'p' WHEN 'conversation' THEN 'c'
                         WHEN 'workspace' THEN 'w' END
        || E'\t' || fact_id || E'\t' || text || E'\t'
        || lpad(to_hex(hashtextextended(encode(text_key, 'hex') || person_id, 0)), 16, '0')) STORED,
    fits_index boolean NOT NULL GENERATED ALWAYS AS (
        embedding IS NULL AND octet_length(person_id || person_id || scope || text || terms) < 2000
    ) STORED,
    PRIMARY KEY (workspace_id, fact_id),
    CONSTRAINT facts_by_person UNIQUE (workspace_id, person_id, text_key, audience, scope),
    FOREIGN KEY (workspace_id, person_id) REFERENCES people ON DELETE CASCADE
);

-- A person's facts lie all over the table, and side by side here, so a block reads one page for
-- each person. The few that are too large for an index are found through the second.
CREATE INDEX facts_for_blocks ON facts (workspace_id, person_id, audience)
    INCLUDE (expire_time, scope, line, terms) WHERE fits_index;
CREATE INDEX large_facts_for_blocks ON facts (workspace_id, person_id, audience)
    WHERE NOT fits_index;

CREATE TABLE fact_sources (
    workspace_id bigint NOT NULL,
    fact_id identifier NOT NULL,
    text_key bytea NOT NULL, -- the wording it backs: the fact's present one, or a revision's
    channel source_channel NOT NULL,
    message_key bytea NOT NULL, -- empty for the card, as is the agent
    agent_id identifier NOT NULL,
    basis fact_basis NOT NULL,
    conversation text,
    conversation_kind conversation_kind,
    thread_id text,
    message_id text,
    quote text,
    time timestamptz NOT NULL,
    retired boolean NOT NULL DEFAULT false, -- by a correction: history, which upholds no fact
    PRIMARY KEY (workspace_id, fact_id, text_key, channel, message_key, agent_id),
    FOREIGN KEY (workspace_id, fact_id) REFERENCES facts ON DELETE CASCADE
);
CREATE INDEX fact_sources_by_message ON fact_sources (workspace_id, message_key);
CREATE INDEX facts_lapsing ON facts (workspace_id, expire_time) WHERE expire_time IS NOT NULL;

CREATE TABLE fact_revisions (
    workspace_id bigint NOT NULL,
    revision_id bigint GENERATED ALWAYS AS IDENTITY,
    fact_id identifier NOT NULL,
    text_key bytea NOT NULL,
    text text NOT NULL,
    kind fact_kind NOT NULL,
    basis fact_basis NOT NULL,
    audience audience NOT NULL,
    end_time timestamptz NOT NULL,
    ended_by source_channel NOT NULL,
    PRIMARY KEY (workspace_id, fact_id, revision_id),
    FOREIGN KEY (workspace_id, fact_id) REFERENCES facts ON DELETE CASCADE
);

-- A text that was forgotten, corrected or narrowed. Only words said later can store it again.
CREATE TABLE text_bars (
    workspace_id bigint NOT NULL,
    person_id identifier NOT NULL,
    text_key bytea NOT NULL,
    bar_time timestamptz NOT NULL,
    -- The Forget that set it, so that its retry succeeds.
    forget_turn_id text,
    forget_fact_id text,
    PRIMARY KEY (workspace_id, person_id, text_key),
    FOREIGN KEY (workspace_id, person_id) REFERENCES people ON DELETE CASCADE
);
