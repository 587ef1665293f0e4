-- What Recall searches. Private facts are left out: they are found by their subject.

-- An index key for each term. It holds the workspace and the scope, so that a search never walks
-- the entries of another tenant or conversation. An index depends on it, so it lives here.
CREATE FUNCTION search_keys(p_workspace bigint, p_scope text, p_terms text) RETURNS bigint[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1000 AS $$
DECLARE
    v_seed bigint := hashtextextended(p_scope COLLATE "C", p_workspace);
    v_term text;
    v_keys bigint[] := '{}';
BEGIN
    FOREACH v_term IN ARRAY string_to_array(p_terms, ' ') LOOP
        v_keys := v_keys || hashtextextended(v_term COLLATE "C", v_seed);
    END LOOP;
    RETURN v_keys;
END $$;

-- Writes append to the pending list, and every search reads all of it, so it is short.
CREATE INDEX facts_by_term ON facts USING gin (search_keys(workspace_id, scope, terms))
    WITH (gin_pending_list_limit = 64) WHERE audience <> 'private';
CREATE INDEX facts_by_age ON facts (workspace_id, scope, write_time) WHERE audience <> 'private';
-- Every row meets the condition. It keeps other statements from taking this for a workspace's index.
CREATE INDEX facts_by_model ON facts (workspace_id, coalesce(embedding_model, '') COLLATE "C")
    WHERE text <> '';

-- An embedding begins with the signs of its dimensions, which make up a ninth of it.
ALTER TABLE facts ADD COLUMN sketch bit varying GENERATED ALWAYS AS (
    ('x' || encode(substr(nullif(embedding, ''), 1, (length(embedding) + 8) / 9), 'hex'))::varbit
) STORED;

CREATE TYPE fact_terms AS (fact_id identifier, write_time timestamptz, terms text);
CREATE TYPE term_probe AS (terms text, row_limit integer);

-- The counts are of the visible facts that have each term; in a large set they are estimates.
CREATE TYPE word_search AS (
    fact_ids text[],
    has_more boolean,
    corpus_size float8,
    terms text[],
    term_counts float8[]
);

CREATE TYPE recall_candidates AS (
    facts packed_facts,
    has_more boolean,
    corpus_size float8,
    terms text[],
    term_counts float8[]
);
