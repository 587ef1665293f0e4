"""A random history, lived by the real service and by the reference model side by side."""

from contextlib import suppress
from functools import partial
from itertools import count

import grpc
from hypothesis import note

from rapport.v1 import resources_pb2 as pb
from tests.model.readings import Readings, agree, conversation, same
from tests.model.reference import (
    BACKGROUND,
    PRIVATE,
    TEXTS,
    WORKSPACE,
    Place,
    Run,
    World,
    audience_of,
    now,
    require,
)
from tests.support.workspaces import account

ACCOUNTS = ("u1", "u2", "u3")
MEMBERS = ("ann", "bob")
AGENTS = ("omni", "omni", "coach")
CHANNEL_KINDS = ("public", "group", "external")
AUDIENCES = {PRIVATE: pb.AUDIENCE_PRIVATE, WORKSPACE: pb.AUDIENCE_WORKSPACE}
WEIGHTS = {
    "write": 7, "say": 6, "correct": 3, "forget": 2, "retract": 2, "edit_message": 1,
    "tell_other_agent": 1, "create_fact": 2, "update_fact": 1, "delete_fact": 1, "set_audience": 2,
    "start_run": 4, "ask": 1, "claim": 3, "release": 1, "deactivate": 1, "erase": 1, "retry": 3,
    "name": 3, "offer": 1, "link": 2, "unlink": 1,
}  # fmt: skip


class NothingToPick(Exception):
    pass


def kind_of(text):
    return pb.FACT_KIND_BACKGROUND if text == BACKGROUND else pb.FACT_KIND_PREFERENCE


class History:
    def __init__(self, workspace, random):
        self.workspace, self.random, self.world = workspace, random, World()
        self.read = Readings(workspace, self.world)
        self.clients, self.writes, self.moments, self.numbers = {}, [], [], count(1)
        self.code = ""  # a link code that the next message holds

    def live(self, steps):
        for step in range(1, steps + 1):
            self.moments.append(now())
            (action,) = self.random.choices(list(WEIGHTS), WEIGHTS.values())
            with suppress(NothingToPick):
                getattr(self, action)()
                self.glance()
            if step % 20 == 0 or step == steps:
                self.read_everything()

    def glance(self):
        turn = self.pick_turn()
        note(f"    reading {turn.message}")
        self.read.turn(turn, self.clients[turn])

    def read_everything(self):
        for person in self.world.people:
            self.read.card(person)
        for turn, client in self.clients.items():
            note(f"    reading {turn.message}")
            self.read.turn(turn, client)
        for run in self.world.runs:
            self.read.run(run)
        for one in self.world.accounts.values():
            for room, kind in [(f"dm-{one.id}", "direct"), *(("c1", k) for k in CHANNEL_KINDS)]:
                place = Place(one.person, one, self.pick(AGENTS), room, kind)
                note(f"    reading {one.id} with {place.agent} in {kind} {room}")
                self.read.sender(place, self.pick(("", *TEXTS)))

    # Choices

    def pick(self, options):
        if not (options := list(options)):
            raise NothingToPick
        return self.random.choice(options)

    def rarely(self):
        return self.random.random() < 0.2

    def pick_turn(self):
        """Mostly one whose token still works."""
        turns = [turn for turn, client in self.clients.items() if client.credential]
        live = [t for t in turns if t.account and t.message not in self.world.retracted]
        return self.pick(turns if self.rarely() else live)

    def pick_fact(self):
        return self.pick((person, fact) for person in self.world.people for fact in person.facts)

    def pick_turn_and_fact(self):
        """Mostly a fact of the speaker's."""
        turn = self.pick_turn()
        return turn, self.pick_fact()[1] if self.rarely() else self.pick(turn.person.facts)

    def pick_room(self, speaker):
        """A conversation mostly keeps its kind, and a direct one its speaker."""
        room = self.pick(("c1", "c1", "c2", "dm", "dm"))
        if room == "dm":
            owner = self.pick(ACCOUNTS) if self.rarely() else speaker
            return f"dm-{owner}", "group" if self.rarely() else "direct"
        known = self.world.rooms.get(room)
        return room, known.kind if known and not self.rarely() else self.pick(CHANNEL_KINDS)

    def repeatable(self, write, *args):
        self.writes.append(partial(write, *args))
        write(*args)

    # Messages

    def write(self):
        speaker = self.pick(ACCOUNTS)
        room, kind = self.pick_room(speaker)
        late = self.rarely() and (not room.startswith("dm-") or kind == "direct")
        sent = self.moments.pop(self.pick(range(len(self.moments)))) if late else now()
        thread = "t1" if self.rarely() else ""
        turn = self._begin(speaker, self.pick(AGENTS), room, kind, thread, sent=sent)
        if turn and self.clients[turn].credential:
            self.repeatable(self._say, turn, self.pick(TEXTS), None)

    def tell_other_agent(self):
        turn = self.pick(t for t in self.clients if t.account and t.room in ("c1", "c2"))
        request = self.clients[turn].request
        news = (request.speaker.display_name, request.speaker.insider)
        heard_by = {t.agent for t in self.clients if t.message == turn.message}
        if heard_by == {"omni"} and not request.message.HasField("edit_time"):
            where = (turn.room, turn.kind, turn.thread)
            self._begin(turn.account.id, "coach", *where, turn.sent, turn.message, news)

    def _begin(self, speaker, agent, room, kind, thread="", sent=None, message=None, news=None):
        sent, message = sent or now(), message or f"m{next(self.numbers)}"
        news = news or (f"{speaker} as of {message}", self.pick((True, False)))
        note(f"{message}: {speaker} to {agent} in {kind} {room} {thread} at {sent:%S.%f}, {news}")
        client, turn = agree(
            lambda: self.workspace.turn(
                account(speaker, display_name=news[0], insider=news[1]),
                conversation(room, kind, thread),
                f"call me Nick{message} {self.code}",
                agent=agent,
                message={"id": message, "send_time": sent},
            ),
            lambda: self.world.begin_turn(speaker, agent, room, kind, thread, message, sent, news),
        )
        if turn:
            turn.person.id = turn.person.id or client.context.sender.person_id
            self.clients[turn] = client
            same(bool(client.credential), not turn.person.deactivated, "having a token")
            self.read.block(client.context, turn, self.world.others(turn))
        return turn

    def edit_message(self):
        """The new words are said in the conversation as it is now."""
        turn = self.pick(t for t in self.clients if t.account and t.room in ("c1", "c2"))
        if turn.message not in self.world.retracted:
            request, turn.kind = self.clients[turn].request, self.world.rooms[turn.room].kind
            note(f"{turn.message} to {turn.agent} is edited")
            request.conversation.CopyFrom(conversation(turn.room, turn.kind, turn.thread))
            request.message.edit_time = now()
            self.workspace.BeginTurn(request)

    def retract(self):
        self.repeatable(self._retract, self.pick(self.clients))

    def _retract(self, turn):
        note(f"{turn.message} is retracted")
        where = conversation(turn.room, turn.kind)
        self.workspace.RetractMessage(conversation=where, message_id=turn.message)
        self.world.retract(turn.message)

    def retry(self):
        note("again:")
        self.pick(self.writes)()

    # Tools

    def say(self):
        self.repeatable(self._say, self.pick_turn(), self.pick(TEXTS), None)

    def correct(self):
        turn, fact = self.pick_turn_and_fact()
        self.repeatable(self._say, turn, self.pick(TEXTS), fact)

    def _say(self, turn, text, old):
        note(f"{turn.message} to {turn.agent} says {text}, for {old and (old.text, old.audience)}")
        seen = {(f.text, f.audience) for f in self.world.visible(turn.person, turn)}
        remember = self.clients[turn].Remember
        response, fact = agree(
            lambda: remember(text=text, kind=kind_of(text), replaces=old and old.id),
            lambda: self.world.say(turn, text, old),
        )
        if fact:
            fact.id = fact.id or response.fact.id
            same(response.fact.id, fact.id, "the fact's id")
            same(response.created, (text, audience_of(turn)) not in seen, "created")

    def forget(self):
        turn, fact = self.pick_turn_and_fact()
        note(f"{turn.message} to {turn.agent} forgets {fact.text} {fact.audience}")
        call = partial(self.clients[turn].Forget, fact_id=fact.id)

        def model():
            self.world.use_token(turn)
            require(fact in self.world.visible(turn.person, turn), "FACT_NOT_FOUND")
            self.world.forget(turn.person, fact.text)

        def again():
            """Whatever it answers by now, it must change nothing."""
            with suppress(grpc.RpcError):
                call()

        if agree(call, model)[0]:
            self.writes.append(again)

    def name(self):
        turn = self.pick_turn()
        self.repeatable(self._name, turn, None if self.rarely() else f"Nick{turn.message}")

    def _name(self, turn, name):
        note(f"{turn.message} to {turn.agent} sets the name {name}")
        call, excerpt = self.clients[turn].SetPreferredName, f"call me Nick{turn.message}"
        response, _ = agree(
            lambda: call(name=name, clear=not name, excerpt=excerpt),
            lambda: self.world.set_name(turn, name),
        )
        if response:
            same(response.actor.label, self.world.label(turn), "the new label")

    def offer(self):
        self.repeatable(self._offer, self.pick_turn())

    def _offer(self, turn):
        note(f"{turn.message} to {turn.agent} offers the question")
        call = self.clients[turn].OfferNameQuestion
        response, granted = agree(call, lambda: self.world.offer(turn))
        same(response and response.granted, granted, "granted")

    def link(self):
        agent, (first, second) = self.pick(AGENTS), self.random.sample(ACCOUNTS, 2)
        issuer = self._begin(first, agent, f"dm-{first}", "direct")
        if not issuer or issuer.person.deactivated:
            return
        self._name(issuer, f"Nick{issuer.message}")
        self.code = code = self.clients[issuer].BeginLink().code
        typist = self._begin(second, agent, f"dm-{second}", "direct")
        self.code = ""
        if typist and not typist.person.deactivated:
            note(f"{first} and {second} are linked for {agent}")
            link = self.clients[typist].CompleteLink(code=code).link
            self.world.links[agent, frozenset((issuer.account, typist.account))] = link.link_id

    def unlink(self):
        link_id = self.world.links.pop(key := self.pick(self.world.links))
        note(f"{sorted(one.id for one in key[1])} are unlinked for {key[0]}")
        self.workspace.RevokeLink(link_id=link_id)

    # The card

    def create_fact(self):
        person = self.pick(self.world.people)
        text, audience = self.pick(TEXTS), self.pick(AUDIENCES)
        note(f"the card of {self._who(person)} gets {text} {audience}")
        response = self.workspace.CreateFact(
            person_id=person.id, text=text, kind=kind_of(text), audience=AUDIENCES[audience]
        )
        fact = self.world.store(person, text, audience)
        same(response.created, fact.id is None, "created")
        fact.id = fact.id or response.fact.id

    def update_fact(self):
        (person, fact), text = self.pick_fact(), self.pick(TEXTS)
        note(f"the card of {self._who(person)} turns {fact.text} {fact.audience} into {text}")
        self.workspace.UpdateFact(fact_id=fact.id, text=text, kind=kind_of(text))
        self.world.edit(person, fact, text)

    def delete_fact(self):
        person, fact = self.pick_fact()
        note(f"the card of {self._who(person)} loses {fact.text}")
        self.workspace.DeleteFact(fact_id=fact.id)
        self.world.forget(person, fact.text)

    def set_audience(self):
        (person, fact), audience = self.pick_fact(), self.pick(AUDIENCES)
        note(f"the card of {self._who(person)} makes {fact.text} {fact.audience} {audience}")
        self.workspace.SetFactAudience(fact_id=fact.id, audience=AUDIENCES[audience])
        self.world.set_audience(person, fact, audience)

    # Runs

    def start_run(self):
        run_id = f"r{next(self.numbers)}"
        destination = self.pick((None, self.pick_room(self.pick(ACCOUNTS))))
        if self.rarely():
            person = self.pick(self.world.people)
            run = Run(person, None, None, None, "public", run_id, None, destination)
            origin = {"person_id": person.id}
        else:
            t = self.pick(self.clients)
            run = Run(t.person, t.account, t.agent, t.room, t.kind, run_id, t.message, destination)
            origin = {"turn_id": self.clients[t].id}
        note(f"{run_id} starts from {run.message or self._who(run.person)} for {destination}")
        deliver_to = destination and conversation(*destination)

        def real():
            start = self.workspace.StartRun
            start(run_id=run_id, title=f"task {run_id}", deliver_to=deliver_to, **origin)
            return self.workspace.Delegate(parent_run_id=run_id, run_ids=[f"{run_id}-child"])

        def model():
            require(run.person in self.world.people, "TURN_NOT_FOUND")
            require(run.message not in self.world.retracted, "MESSAGE_RETRACTED")
            require(not run.person.deactivated, "INITIATOR_DEACTIVATED")
            run.title = "[forgotten]" if run.message in self.world.struck else f"task {run_id}"
            self.world.runs.append(run)

        if agree(real, model)[0]:
            self.read.run(run)

    def ask(self):
        person, question_id = self.pick(self.world.people), self.pick(("q1", "q2"))
        note(f"{question_id} waits for {self._who(person)}")
        self.workspace.OpenQuestion(question_id=question_id, person_ids=[person.id])
        person.questions.add(question_id)

    # The directory

    def claim(self):
        member, account_id = self.pick(MEMBERS), self.pick(ACCOUNTS)
        note(f"{member} claims {account_id}")
        self.workspace.member(member, accounts=[account(account_id)])
        self.world.claim(self.world.member(member), account_id)

    def release(self):
        leaving = self.pick(one for one in self.world.accounts.values() if one.person.member)
        note(f"{leaving.person.id} gives up {leaving.id}")
        kept = [account(a.id) for a in self.world.accounts_of(leaving.person) if a is not leaving]
        record = pb.Person(person_id=leaving.person.id, accounts=kept)
        self.workspace.UpsertPeople(people=[record], update_mask={"paths": ["accounts"]})
        self.world.release(leaving)

    def deactivate(self):
        member = self.pick(person for person in self.world.people if person.member)
        member.deactivated = not member.deactivated
        note(f"{member.id} is deactivated: {member.deactivated}")
        record = pb.Person(person_id=member.id, deactivated=member.deactivated)
        self.workspace.UpsertPeople(people=[record])

    def erase(self):
        person = self.pick(self.world.people)
        note(f"{self._who(person)} is erased")
        self.workspace.ErasePerson(person_id=person.id)
        self.world.erase(person)

    def _who(self, person):
        return person.id if person.member else self.world.accounts_of(person)[0].id
