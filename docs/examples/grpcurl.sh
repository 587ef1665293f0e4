#!/bin/sh
# The main job with grpcurl alone, which learns the API by reflection. Needs RAPPORT_KEY.
set -eu

call() { # CREDENTIAL METHOD JSON. The credential stays out of the process list.
    BEARER=$1 grpcurl -plaintext -expand-headers -H 'authorization: Bearer ${BEARER}' -d "$3" \
        "${RAPPORT_ADDRESS:-127.0.0.1:50051}" "rapport.v1.$2"
}
field() { sed -n "s/^  \"$1\": \"\(.*\)\".*/\1/p"; }

id="$(date +%s)-$$"
who='"agent_id": "omni",
     "speaker": {"connector": "example", "external_id": "gus", "display_name": "Gus"},
     "conversation": {"id": "chat-with-gus", "kind": "CONVERSATION_KIND_DIRECT"}'

turn=$(call "$RAPPORT_KEY" ContextAssembly/BeginTurn \
    "{$who, \"message\": {\"id\": \"$id\", \"text\": \"Keep it concise.\"}}")
turn_id=$(printf '%s\n' "$turn" | field turn_id)
token=$(printf '%s\n' "$turn" | field turn_token)

call "$token" PeopleFacts/Remember '{"text": "prefers concise answers"}'
call "$RAPPORT_KEY" ContextAssembly/GetSenderContext "{$who}"
call "$RAPPORT_KEY" ContextAssembly/StartRun "{\"run_id\": \"$id\", \"turn_id\": \"$turn_id\"}"
call "$RAPPORT_KEY" ContextAssembly/Delegate \
    "{\"parent_run_id\": \"$id\", \"run_ids\": [\"$id/child\"]}"
