"""Bad input gets a clear refusal, never INTERNAL, and never comes back in the error."""

import grpc
import pytest
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message_factory import GetMessageClass

from rapport.v1 import resources_pb2 as pb
from tests.api.calls import CALLERS
from tests.support.workspaces import METHODS, account, reason_of, refused, texts

NUL = "tea\0time"
AWKWARD = {
    FieldDescriptor.TYPE_STRING: ("", " ", NUL, "zq\n%_\\'\"", "я" * 256, "zq" * 60_000, "\u200b"),
    FieldDescriptor.TYPE_ENUM: (0, 99, -1),
    FieldDescriptor.TYPE_INT32: (-1, 1, 2**31 - 1),
    FieldDescriptor.TYPE_INT64: (-(2**63), -62135596800, 253402300799, 2**63 - 1),
    FieldDescriptor.TYPE_BOOL: (),
}
NEED_NO_FIELD = {
    *("Recall", "OfferNameQuestion", "BeginLink", "ListPeople", "ListActors", "ListAuditEvents")
}


def leaves(descriptor, path=()):
    for field in descriptor.fields:
        if field.message_type:
            yield from leaves(field.message_type, (*path, field))
        else:
            yield (*path, field)


def with_value(request, path, value):
    part = request
    for field in path[:-1]:
        part = getattr(part, field.name)
        if field.is_repeated:
            part = part[0] if part else part.add()
    if path[-1].is_repeated:
        getattr(part, path[-1].name).append(value)
    else:
        setattr(part, path[-1].name, value)
    return request


@pytest.mark.parametrize("name", CALLERS)
def test_no_value_in_any_field_is_an_internal_error(scene, name):
    call, faults = getattr(scene.caller(name), name), []
    for path in leaves(METHODS[name].input_type):
        for value in AWKWARD[path[-1].type]:
            try:
                call(with_value(scene.request(name), path, value))
            except grpc.RpcError as error:
                if reason_of(error) in ("", "INTERNAL") or "zq" in error.details():
                    faults.append(([field.name for field in path], str(value)[:20], error.code()))

    assert faults == []


@pytest.mark.parametrize("name", sorted(CALLERS.keys() - NEED_NO_FIELD))
def test_an_empty_request_is_invalid(shared_scene, name):
    with refused("INVALID_ARGUMENT"):
        getattr(shared_scene.caller(name), name)(GetMessageClass(METHODS[name].input_type)())


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("Remember", "text", NUL),
        ("Remember", "text", " \n "),
        ("Remember", "text", "a" * 501),
        ("Remember", "replaces", NUL),
        ("Remember", "kind", 99),
        ("CreateFact", "text", NUL),
        ("CreateFact", "audience", pb.AUDIENCE_CONVERSATION),
        ("UpdateFact", "text", NUL),
        ("SetFactAudience", "audience", pb.AUDIENCE_UNSPECIFIED),
        ("SetFactAudience", "audience", pb.AUDIENCE_CONVERSATION),
        ("Recall", "query", NUL),
        ("Recall", "query", "a" * 10_001),
        ("Recall", "page_size", -1),
        ("Forget", "fact_id", NUL),
        ("SetPreferredName", "name", NUL),
        ("SetPreferredName", "name", "a" * 81),
        ("SetPreferredName", "excerpt", ""),
        ("SetPreferredName", "excerpt", "a" * 1001),
        ("SetPreferredName", "clear", True),
        ("GetPerson", "person_id", NUL),
        ("GetPerson", "person_id", "я" * 257),
        ("ListPeople", "query", NUL),
        ("FindPeopleByTitle", "job_title", NUL),
        ("UpsertPeople", "people.name", NUL),
        ("UpsertPeople", "people.policies", NUL),
        ("UpsertPeople", "update_mask.paths", "salary"),
        ("BeginTurn", "agent_id", ""),
        ("BeginTurn", "speaker.connector", "c" * 65),
        ("BeginTurn", "speaker.external_id", NUL),
        ("BeginTurn", "speaker.display_name", NUL),
        ("BeginTurn", "conversation.id", "two\nlines"),
        ("BeginTurn", "conversation.kind", pb.CONVERSATION_KIND_UNSPECIFIED),
        ("BeginTurn", "conversation.kind", 99),
        ("BeginTurn", "message.id", ""),
        ("BeginTurn", "message.text", "a" * 100_001),
        ("BeginTurn", "max_chars", -1),
        ("GetSenderContext", "conversation.kind", pb.CONVERSATION_KIND_UNSPECIFIED),
        ("StartRun", "title", "a" * 10_001),
        ("StartRun", "deliver_to.kind", pb.CONVERSATION_KIND_UNSPECIFIED),
        ("Delegate", "run_ids", ""),
        ("UpdateRun", "status", pb.RUN_STATUS_UNSPECIFIED),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_the_refusal_names_the_field(shared_scene, name, field, value):
    paths = {".".join(f.name for f in path): path for path in leaves(METHODS[name].input_type)}
    request = with_value(shared_scene.request(name), paths[field], value)

    with refused("INVALID_ARGUMENT") as caught:
        getattr(shared_scene.caller(name), name)(request)

    assert field.removesuffix(".paths").split(".")[-1] in caught.value.details()


def test_nul_in_a_message_is_dropped_and_the_turn_works(team):
    turn = team.turn("ann", text=NUL)

    assert turn.remember("likes tea").id
    assert texts(team.ExportPerson(person_id="ann").turns) == ["teatime"]
    assert texts(team.block("ann", text=NUL).facts) == ["likes tea"]


def test_ids_at_their_limit_work_together(workspace):
    ids = [
        "".join(chr(0x4E00 + (n * 7919 + i * 613) % 20000) for i in range(170)) for n in range(6)
    ]
    speaker = account(ids[0], connector="c" * 64)
    where = pb.Conversation(id=ids[1], kind=pb.CONVERSATION_KIND_EXTERNAL, thread_id=ids[2])
    workspace.member(ids[3], name="Ann", accounts=[speaker])
    turn = workspace.turn(speaker, where, agent=ids[4], message={"id": ids[5]})
    turn.remember("likes tea")

    header = workspace.StartRun(run_id=ids[5], turn_id=turn.id, deliver_to=where).run_context

    assert texts(header.facts) == ["likes tea"]


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("UpsertPeople", {"people": [{"person_id": str(n)} for n in range(1001)]}),
        ("Delegate", {"parent_run_id": "root", "run_ids": map(str, range(1001))}),
        ("OpenQuestion", {"question_id": "q", "person_ids": map(str, range(1001))}),
    ],
)
def test_a_list_past_its_limit_is_refused(shared_scene, name, fields):
    with refused("INVALID_ARGUMENT", "TOO_LARGE"):
        getattr(shared_scene.workspace, name)(**fields)
