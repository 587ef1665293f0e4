-- The audience rule: a fact goes only where its words could already be read.
--
-- These functions are plain SQL and not STRICT, so that Postgres inlines them.

CREATE OR REPLACE FUNCTION audience_of(said_in conversation_kind) RETURNS audience
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE said_in
        WHEN 'direct' THEN 'private'::audience
        WHEN 'public' THEN 'workspace'
        ELSE 'conversation' END
$$;

-- What narrows an audience: the agent for a private row (empty for any agent), the kind and the
-- conversation for a conversation's row, and nothing for the workspace's.
CREATE OR REPLACE FUNCTION scope_of(said_in conversation_kind, agent_id text, conversation text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE said_in
        WHEN 'direct' THEN agent_id
        WHEN 'group' THEN 'group:' || conversation
        WHEN 'external' THEN 'external:' || conversation
        ELSE '' END
$$;

CREATE OR REPLACE FUNCTION is_insider(is_member boolean, deactivated boolean, vouched boolean)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN is_member THEN NOT deactivated ELSE vouched IS TRUE END
$$;

-- The rule, were the viewer's conversation of the given kind.
CREATE OR REPLACE FUNCTION readable_in(
    kind conversation_kind, subject text, audience audience, scope text, v viewer
) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE audience
        WHEN 'private' THEN
            kind = 'direct' AND subject = v.person_id AND (scope = '' OR scope = v.agent_id)
        WHEN 'conversation' THEN CASE kind
            WHEN 'direct' THEN subject = v.person_id
            ELSE scope = scope_of(kind, '', v.conversation) END
        WHEN 'workspace' THEN kind <> 'external' AND (v.insider OR subject = v.person_id)
    END
$$;

-- A viewer sees only what both its own kind and the conversation's latest allow, and nothing in a
-- direct conversation that is not its own. NULL counts as false.
CREATE OR REPLACE FUNCTION may_see(subject text, audience audience, scope text, v viewer)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (v.latest_kind <> 'direct' OR v.latest_owner_id = v.person_id)
        AND readable_in(v.kind, subject, audience, scope, v)
        AND (v.latest_kind = v.kind OR readable_in(v.latest_kind, subject, audience, scope, v))
$$;

-- The shared scopes in which the viewer may see a subject's rows; '' stands for anyone else. It only
-- picks an index's entries: rows still pass the rule one by one.
CREATE OR REPLACE FUNCTION shared_scopes(subject text, v viewer) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT array_remove(ARRAY[
        CASE WHEN may_see(subject, 'workspace', '', v) THEN '' END,
        CASE WHEN may_see('', 'conversation', scope_of(v.kind, '', v.conversation), v)
                  AND audience_of(v.kind) = 'conversation'
             THEN scope_of(v.kind, '', v.conversation) END], NULL)
$$;

-- Retention deletes lapsed observations later; readers don't wait for it. A view, since Citus does
-- not see the tables in an inlined function.
CREATE OR REPLACE VIEW live_facts AS
    SELECT * FROM facts WHERE expire_time IS NULL OR expire_time > now();

-- The same facts, in the two parts that the indexes for blocks hold.
CREATE OR REPLACE VIEW block_facts AS
    SELECT workspace_id, person_id, audience, scope, line, terms,
           NULL AS embedding_model, NULL::bytea AS embedding
    FROM live_facts WHERE fits_index
    UNION ALL
    SELECT workspace_id, person_id, audience, scope, line, terms, embedding_model, embedding
    FROM live_facts WHERE NOT fits_index;

-- A vector of another model is no use, so it stays behind.
CREATE OR REPLACE FUNCTION usable_embedding(embedding bytea, its_model text, our_model text)
RETURNS bytea LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN its_model = our_model THEN embedding END
$$;
