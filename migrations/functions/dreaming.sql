-- What a Dreaming pass may read.

-- The messages that are evidence of their author: whole, by an active human who still holds the
-- account, and sent after the last time that one of their facts was taken back.
CREATE OR REPLACE VIEW dreamable_turns AS
    SELECT t.* FROM turns t
    JOIN people p ON p.workspace_id = t.workspace_id AND p.person_id = t.person_id
    JOIN accounts a ON a.workspace_id = t.workspace_id AND a.account_key = t.account_key
    WHERE t.text IS NOT NULL AND NOT a.is_bot AND NOT p.deactivated
      AND t.send_time > coalesce(p.dream_barrier_time, '-infinity');

-- The speaker's facts that a turn may see, which are those that everyone may see who could read
-- what is learned from it. A correction reaches every copy of a text, so the basis and the time are
-- those of all its copies.
CREATE OR REPLACE FUNCTION facts_for_dream(p_workspace bigint, p_turn_id text)
RETURNS TABLE (
    text_key bytea, text text, observed boolean, said_time timestamptz, is_background boolean)
LANGUAGE plpgsql AS $$
DECLARE
    v viewer := (view_turn(p_workspace, p_turn_id)).viewer;
BEGIN
    RETURN QUERY
    SELECT f.text_key, min(f.text) FILTER (WHERE may_see(f.person_id, f.audience, f.scope, v)),
           bool_and(f.basis = 'observed'), coalesce(max(s.time), max(f.write_time)),
           bool_or(f.kind = 'background')
    FROM live_facts f
    LEFT JOIN fact_sources s
        ON (s.workspace_id, s.fact_id, s.text_key) = (f.workspace_id, f.fact_id, f.text_key)
    WHERE f.workspace_id = p_workspace AND f.person_id = v.person_id
    GROUP BY f.text_key HAVING bool_or(may_see(f.person_id, f.audience, f.scope, v))
    ORDER BY f.text_key;
END $$;
