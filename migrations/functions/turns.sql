-- Records an incoming message.

-- Orders the deliveries of one message and its retraction, which may have no row to lock yet.
CREATE OR REPLACE FUNCTION lock_message(p_message_key bytea) RETURNS void LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(('x' || encode(substr(p_message_key, 1, 8), 'hex'))::bit(64)::bigint)
$$;

-- Makes a guest for an account that speaks for the first time.
CREATE OR REPLACE FUNCTION admit_guest(
    p_workspace bigint, p_account_key bytea, p_connector text, p_external_id text,
    p_search_words text[]
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_person text := 'guest-' || replace(gen_random_uuid()::text, '-', '');
BEGIN
    INSERT INTO people (workspace_id, person_id, is_member) VALUES (p_workspace, v_person, false);
    INSERT INTO accounts (
        workspace_id, account_key, person_id, connector, external_id, search_words, barrier_time)
    VALUES (
        p_workspace, p_account_key, v_person, p_connector, p_external_id,
        array_to_tsvector(p_search_words),
        (SELECT barrier_time FROM account_barriers
         WHERE workspace_id = p_workspace AND account_key = p_account_key))
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        PERFORM start_over();
    END IF;
END $$;

-- The rare part of a turn: its conversation is new, has another kind, or is someone else's.
-- The speaker is NULL for a bot, which owns nothing.
CREATE OR REPLACE FUNCTION reconcile_conversation(
    p_workspace bigint, p_conversation text, p_kind conversation_kind, p_time timestamptz,
    p_speaker text, p_account_key bytea
) RETURNS conversations LANGUAGE plpgsql AS $$
DECLARE
    v_row conversations;
BEGIN
    INSERT INTO conversations (workspace_id, conversation, kind, kind_time)
    VALUES (p_workspace, p_conversation, p_kind, p_time) ON CONFLICT DO NOTHING;
    SELECT * INTO v_row FROM conversations
    WHERE workspace_id = p_workspace AND conversation = p_conversation FOR UPDATE;
    IF NOT FOUND THEN
        PERFORM start_over();
    END IF;

    IF v_row.kind <> p_kind AND (p_time, p_kind) > (
        greatest(v_row.kind_time, (
            SELECT max(send_time) FROM turns
            WHERE workspace_id = p_workspace AND conversation = p_conversation)),
        v_row.kind)
    THEN
        v_row := ROW(p_workspace, p_conversation, p_kind, p_time, NULL, NULL);
    END IF;
    IF p_kind = 'direct' AND v_row.kind = 'direct' AND p_speaker IS NOT NULL THEN
        IF v_row.owner_id IS NULL THEN
            v_row.owner_id := p_speaker;
            v_row.owner_account_key := p_account_key;
        ELSIF v_row.owner_id <> p_speaker THEN
            PERFORM refuse('NOT_CONVERSATION_OWNER');
        END IF;
    END IF;

    UPDATE conversations
    SET kind = v_row.kind, kind_time = v_row.kind_time, owner_id = v_row.owner_id,
        owner_account_key = v_row.owner_account_key
    WHERE workspace_id = p_workspace AND conversation = p_conversation;
    RETURN v_row;
END $$;

CREATE OR REPLACE FUNCTION begin_turn(
    p_workspace bigint, p_key_hash bytea, p_turn_id text, p_agent text,
    p_account_key bytea, p_connector text, p_external_id text,
    p_display_name text, p_real_name text, p_handle text, p_search_words text[],
    p_is_bot boolean, p_insider boolean,
    p_conversation text, p_kind conversation_kind, p_thread text,
    p_message_key bytea, p_message_id text, p_text text, p_link_code_hashes bytea[],
    p_send_time timestamptz, p_edit_time timestamptz,
    p_token_lifetime interval, p_turn_retention interval, p_note_only boolean,
    p_embedding_model text, p_in_batch boolean
) RETURNS begun_turn LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    v_lock_timeout text := hurry_if(p_in_batch);
    v_key_id text := require_key(p_workspace, p_key_hash, 'intake');
    v_now timestamptz := now();
    v_earlier record;
    v_replayed boolean;
    v_sent timestamptz;
    v_new_labels boolean;
    v_speaker record;
    v_has_actor boolean;
    v_latest conversations;
    v_kind conversation_kind := p_kind;
    v_edited boolean;
BEGIN
    PERFORM lock_message(p_message_key);
    SELECT t.turn_id, t.account_key, t.kind, t.thread_id, t.send_time, t.edit_time,
           coalesce(m.state, t.state, 'whole') AS state
    INTO v_earlier
    FROM (SELECT 1) one
    LEFT JOIN turns t
        ON t.workspace_id = p_workspace AND t.message_key = p_message_key AND t.agent_id = p_agent
    LEFT JOIN message_marks m ON m.workspace_id = p_workspace AND m.message_key = p_message_key;
    v_replayed := v_earlier.turn_id IS NOT NULL;
    v_sent := coalesce(v_earlier.send_time, least(p_send_time, v_now));
    IF v_sent = v_now THEN  -- It brings no usable time, but another agent may have had it earlier.
        SELECT coalesce(min(send_time), v_now) INTO v_sent FROM turns
        WHERE workspace_id = p_workspace AND message_key = p_message_key;
    END IF;
    IF p_edit_time > v_now THEN
        p_edit_time := v_now;
    END IF;

    IF v_earlier.state >= 'retracted' OR v_sent < v_now - p_turn_retention
        OR (v_replayed AND v_earlier.account_key IS DISTINCT FROM p_account_key) THEN
        PERFORM refuse(CASE
            WHEN v_earlier.state = 'retracted' THEN 'MESSAGE_RETRACTED'
            WHEN v_earlier.state = 'erased' THEN 'MESSAGE_PREDATES_ACCOUNT'
            WHEN v_sent < v_now - p_turn_retention THEN 'MESSAGE_TOO_OLD'
            WHEN v_earlier.account_key IS NULL THEN 'MESSAGE_PREDATES_ACCOUNT'
            ELSE 'TURN_CONFLICT' END);
    END IF;

    -- The lock that this takes is what an erasure or a change of owner waits for. A replay is no
    -- news, so its labels and flags lose to any others.
    v_new_labels := NOT v_replayed AND p_display_name || p_real_name || p_handle <> '';
    LOOP
        UPDATE accounts a SET
            display_name = CASE WHEN NOT v_new_labels OR label_time > v_sent
                                THEN display_name ELSE p_display_name END,
            real_name = CASE WHEN NOT v_new_labels OR label_time > v_sent
                             THEN real_name ELSE p_real_name END,
            handle = CASE WHEN NOT v_new_labels OR label_time > v_sent
                          THEN handle ELSE p_handle END,
            search_words = CASE WHEN NOT v_new_labels OR label_time > v_sent
                                THEN search_words ELSE array_to_tsvector(p_search_words) END,
            label_time = CASE WHEN v_new_labels THEN greatest(label_time, v_sent)
                              ELSE label_time END,
            is_bot = CASE WHEN v_replayed OR flag_time > v_sent
                          THEN is_bot ELSE coalesce(p_is_bot, is_bot) END,
            insider = CASE WHEN v_replayed OR flag_time > v_sent THEN insider ELSE p_insider END,
            flag_time = greatest(flag_time, v_sent)
        WHERE workspace_id = p_workspace AND account_key = p_account_key
        RETURNING person_id, is_bot, insider, barrier_time, false AS deactivated INTO v_speaker;
        EXIT WHEN FOUND;
        PERFORM admit_guest(p_workspace, p_account_key, p_connector, p_external_id, p_search_words);
    END LOOP;
    IF v_sent <= v_speaker.barrier_time THEN
        PERFORM refuse('MESSAGE_PREDATES_ACCOUNT');
    END IF;
    SELECT is_insider(is_member, deactivated, v_speaker.insider), deactivated, EXISTS (
        SELECT 1 FROM actors
        WHERE workspace_id = p_workspace AND account_key = p_account_key AND agent_id = p_agent)
    INTO v_speaker.insider, v_speaker.deactivated, v_has_actor
    FROM people WHERE workspace_id = p_workspace AND person_id = v_speaker.person_id;

    -- A shared lock, so that the turns of a busy channel don't queue behind one another.
    SELECT * INTO v_latest FROM conversations
    WHERE workspace_id = p_workspace AND conversation = p_conversation
      AND (p_kind = v_earlier.kind OR kind = p_kind)
      AND (p_kind <> 'direct' OR owner_id = v_speaker.person_id)
    FOR KEY SHARE;
    IF NOT FOUND THEN
        v_latest := reconcile_conversation(
            p_workspace, p_conversation, p_kind,
            CASE WHEN NOT v_replayed THEN v_sent
                 WHEN p_kind = v_earlier.kind THEN '-infinity'
                 ELSE greatest(v_sent, p_edit_time) END,
            CASE WHEN NOT v_speaker.is_bot THEN v_speaker.person_id END, p_account_key);
    END IF;

    IF v_replayed THEN
        p_turn_id := v_earlier.turn_id;
        p_thread := v_earlier.thread_id;
        v_edited := (p_edit_time > coalesce(v_earlier.edit_time, '-infinity')) IS TRUE;
        -- Edited words were said in the conversation as it is now, but no edit widens the old ones.
        v_kind := CASE WHEN v_edited AND (v_earlier.kind = 'public' OR p_kind = 'direct'
                                          OR (v_earlier.kind = 'external' AND p_kind = 'group'))
                       THEN p_kind ELSE v_earlier.kind END;
        IF p_kind NOT IN (v_kind, v_latest.kind) THEN
            PERFORM refuse('TURN_CONFLICT');
        END IF;
        -- Text that has merely expired comes back with the new token.
        UPDATE turns SET
            token_expire_time = v_now + p_token_lifetime,
            kind = v_kind,
            text = CASE WHEN state <> 'whole' THEN text
                        WHEN v_edited THEN p_text
                        WHEN p_edit_time IS NOT DISTINCT FROM edit_time THEN coalesce(text, p_text)
                        ELSE text END,
            link_code_hashes = CASE WHEN v_edited THEN p_link_code_hashes ELSE link_code_hashes END,
            undreamed = undreamed OR (v_edited AND state = 'whole'),
            edit_time = greatest(edit_time, p_edit_time)
        WHERE workspace_id = p_workspace AND turn_id = p_turn_id;
    ELSE
        INSERT INTO turns (
            workspace_id, turn_id, message_key, agent_id, person_id, account_key, conversation,
            kind, thread_id, message_id, state, text, link_code_hashes, undreamed, send_time,
            edit_time, token_expire_time)
        VALUES (
            p_workspace, p_turn_id, p_message_key, p_agent, v_speaker.person_id, p_account_key,
            p_conversation, p_kind, p_thread, p_message_id, v_earlier.state,
            CASE WHEN v_earlier.state = 'whole' THEN p_text END, p_link_code_hashes,
            v_earlier.state = 'whole', v_sent, p_edit_time, v_now + p_token_lifetime);
        IF NOT v_has_actor THEN
            INSERT INTO actors (workspace_id, account_key, agent_id)
            VALUES (p_workspace, p_account_key, p_agent) ON CONFLICT DO NOTHING;
        END IF;
        IF p_kind <> 'direct' AND NOT v_speaker.is_bot THEN
            INSERT INTO participants AS known
            VALUES (p_workspace, v_speaker.person_id, p_conversation, p_thread, p_account_key, v_sent)
            ON CONFLICT (workspace_id, person_id, conversation, thread_id) DO UPDATE
            SET account_key = excluded.account_key, active_time = excluded.active_time
            WHERE known.active_time < excluded.active_time;
        END IF;
    END IF;

    RETURN ROW(
        p_turn_id, v_replayed, NOT (v_speaker.is_bot OR v_speaker.deactivated),
        CASE WHEN NOT p_note_only THEN read_turn_block(
            p_workspace,
            ROW(v_speaker.person_id, v_speaker.insider, p_agent, p_conversation, v_kind,
                v_latest.kind, v_latest.owner_id)::viewer,
            p_account_key, p_turn_id, p_thread, p_embedding_model) END
    )::begun_turn;
END $$;
