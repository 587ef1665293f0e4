"""What Rapport should hold and show, in plain Python. It shares no code with the service."""

from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import zip_longest

NEVER = datetime.min.replace(tzinfo=UTC)
PRIVATE, WORKSPACE = ("private", None), ("workspace", None)
BACKGROUND = "owns billing"
TEXTS = ("likes tea", "wants tables", "avoids emoji", BACKGROUND)


def now():
    return datetime.now(UTC)


class Refusal(Exception):
    """Holds the ErrorInfo reason that the service must give."""


def require(condition, reason):
    if not condition:
        raise Refusal(reason)


@dataclass(eq=False)
class Person:
    id: str | None
    member: bool = False
    deactivated: bool = False
    facts: list = field(default_factory=list)
    bars: dict = field(default_factory=dict)
    questions: set = field(default_factory=set)


@dataclass(eq=False)
class Account:
    id: str
    person: Person
    display_name: str = ""
    insider: bool = False
    news_time: datetime = NEVER
    names: dict = field(default_factory=dict)  # by agent: the turn that set it, and the name
    declines: dict = field(default_factory=dict)  # by agent: the turn that dropped linked names
    offers: dict = field(default_factory=dict)  # by agent: the turn that was granted


@dataclass(eq=False)
class Fact:
    text: str
    audience: tuple  # ("private", agent or None), (kind, room) or WORKSPACE
    id: str | None = None
    sources: set = field(default_factory=set)  # of a wording, and a turn or a card entry
    retired: set = field(default_factory=set)  # those of them that a correction left behind
    written: datetime = NEVER


@dataclass(eq=False)
class Room:
    kind: str
    time: datetime
    owner: Account | None = None


@dataclass(eq=False)
class Place:
    """Who reads, and where."""

    person: Person | None
    account: Account | None
    agent: str | None
    room: str | None
    kind: str


@dataclass(eq=False)
class Turn(Place):
    thread: str
    message: str
    sent: datetime


@dataclass(eq=False)
class CardEntry:
    """Stands in for a turn as the source of a fact."""

    sent: datetime = field(default_factory=now)
    message = None


@dataclass(eq=False)
class Run(Place):
    id: str
    message: str | None
    destination: tuple | None  # a room and a kind
    title: str = ""


def audience_of(place):
    by_kind = {"direct": ("private", place.agent), "public": WORKSPACE}
    return by_kind.get(place.kind, (place.kind, place.room))


def readable(subject, audience, place, kind):
    """The table of audiences."""
    own = subject is place.person
    if audience == WORKSPACE:
        reader, account = place.person, place.account
        insider = not reader.deactivated if reader.member else account and account.insider
        return kind != "external" and (own or insider)
    if audience[0] == "private":
        return kind == "direct" and own and audience[1] in (None, place.agent)
    return own if kind == "direct" else audience == (kind, place.room)


def once_each(facts):
    newest_first = sorted(facts, key=lambda fact: fact.written, reverse=True)
    return list(dict.fromkeys(fact.text for fact in newest_first))


class World:
    def __init__(self):
        self.people, self.turns, self.runs = [], [], []
        self.accounts, self.rooms, self.barriers, self.links, self.present = {}, {}, {}, {}, {}
        self.retracted, self.struck = set(), set()

    # Reading

    def sees(self, subject, audience, *places):
        for place in places:
            room = self.rooms.get(place.room, Room(place.kind, NEVER))
            owner = room.owner and room.owner.person
            if place.person is None or (room.kind == "direct" and owner is not place.person):
                return False
            if not all(readable(subject, audience, place, k) for k in (place.kind, room.kind)):
                return False
        return True

    @contextmanager
    def supposing_owner(self, place):
        """A block that records nothing takes an unknown direct conversation for the sender's."""
        known = self.rooms
        self.rooms = {place.room: Room(place.kind, NEVER, place.account)} | known
        yield
        self.rooms = known

    def visible(self, person, *places):
        return [fact for fact in person.facts if self.sees(person, fact.audience, *places)]

    def readers_of(self, run):
        if run.destination is None:
            return [run]
        room, kind = run.destination
        if kind != "direct":
            return [run, replace(run, room=room, kind=kind)]
        owner = self.rooms[room].owner if room in self.rooms else None
        return [run, Place(owner and owner.person, owner, run.agent, room, kind)]

    def accounts_of(self, person):
        return [account for _, account in sorted(self.accounts.items()) if account.person is person]

    def name(self, *places):
        person, account, agent = places[0].person, places[0].account, places[0].agent
        own = account and account.names.get(agent, (None, None))[1]
        if own or not self.sees(person, PRIVATE, *places):
            return own
        proved = [pair for a, pair in self.links if a == agent and account in pair]
        linked = set(self.accounts_of(person)).union(*proved)
        given = [one.names[agent] for one in linked if one.names.get(agent, (None, None))[1]]
        if account and agent in account.declines:
            given = [named for named in given if named[0].sent > account.declines[agent].sent]
        return max(given, key=lambda named: named[0].sent)[1] if given else None

    def label(self, *places):
        person, account = places[0].person, places[0].account
        theirs = self.accounts_of(person)
        is_known_there = len(theirs) == 1 and places[-1].room
        if not account and theirs and (is_known_there or self.sees(person, WORKSPACE, *places)):
            account = theirs[0]
        if account and not places[-1].room and not self.sees(person, WORKSPACE, *places):
            account = replace(account, id="unknown")
        return self.name(*places) or (account.display_name or account.id if account else "unknown")

    def may_offer(self, place):
        open_to_it = place.account.offers.get(place.agent, place) is place
        return open_to_it and not place.person.deactivated and not self.name(place)

    def others(self, turn):
        latest = self.rooms[turn.room].kind
        if "direct" in (turn.kind, latest):
            return []
        here = [t for t in self.present.values() if (t.room, t.thread) == (turn.room, turn.thread)]
        here = sorted(here, key=lambda other: other.sent, reverse=True)
        return [replace(t, agent=turn.agent) for t in here if t.person is not turn.person]

    def shelves(self, place, others=(), match=None):
        """The facts that a block shows of the sender, then of each other."""
        held = [once_each(self.visible(one.person, place)) for one in (place, *others)]
        shelves = [[text for text in texts if text == match] for texts in held]
        hands = [[(n, t) for t in ts if t not in (match, BACKGROUND)] for n, ts in enumerate(held)]
        for number, text in [card for deal in zip_longest(*hands) for card in deal if card][:8]:
            shelves[number].append(text)
        shelves[0] += [text for text in held[0] if text == BACKGROUND != match]
        return shelves

    def listed_runs(self, place):
        return [
            run
            for run in reversed(self.runs)
            if run.person is place.person
            and run.message not in {None, *self.retracted}
            and self.sees(run.person, audience_of(run), place)
        ][:6]

    # Turns

    def begin_turn(self, account_id, agent, room_id, kind, thread, message, sent, news):
        require(message not in self.retracted, "MESSAGE_RETRACTED")
        require(sent > self.barriers.get(account_id, NEVER), "MESSAGE_PREDATES_ACCOUNT")
        account = self.accounts.get(account_id) or Account(account_id, Person(None))
        room = self.rooms.get(room_id, Room(kind, sent))
        if sent > room.time:
            room = Room(kind, sent, room.owner if kind == room.kind else None)
        if kind == room.kind == "direct":
            room.owner = room.owner or account
            require(room.owner.person is account.person, "NOT_CONVERSATION_OWNER")
        self.rooms[room_id], self.accounts[account_id] = room, account
        if account.person not in self.people:
            self.people.append(account.person)
        if sent > account.news_time:
            (account.display_name, account.insider), account.news_time = news, sent
        turn = Turn(account.person, account, agent, room_id, kind, thread, message, sent)
        self.turns.append(turn)
        self._take_part(turn)
        return turn

    def replay(self, turn):
        require(turn.message not in self.retracted, "MESSAGE_RETRACTED")
        require(turn.account, "MESSAGE_PREDATES_ACCOUNT")
        room = self.rooms.setdefault(turn.room, Room(turn.kind, turn.sent))
        if turn.kind == room.kind == "direct":
            room.owner = room.owner or turn.account
            require(room.owner.person is turn.person, "NOT_CONVERSATION_OWNER")

    def use_token(self, turn, *, writing=True):
        require(turn.account and not turn.person.deactivated, "TURN_ENDED")
        require(not writing or turn.message not in self.retracted, "MESSAGE_RETRACTED")

    def retract(self, message):
        self.retracted.add(message)
        for person in self.people:
            for fact in person.facts:
                fact.sources = {(t, s) for t, s in fact.sources if s.message != message}
            person.facts = [
                f for f in person.facts if any(t == f.text for t, _ in f.sources - f.retired)
            ]
        for account in self.accounts.values():
            for agent, (turn, _) in account.names.items():
                if turn.message == message:
                    account.names[agent] = (turn, None)
                    if account.declines.get(agent) is turn:
                        del account.declines[agent]
        for seat in [seat for seat, turn in self.present.items() if turn.message == message]:
            del self.present[seat]
            for turn in self.turns:
                if (turn.person, turn.room, turn.thread) == seat:
                    self._take_part(turn)

    def _take_part(self, turn):
        if turn.kind != "direct" and turn.account and turn.message not in self.retracted:
            seat = (turn.person, turn.room, turn.thread)
            self.present[seat] = max(self.present.get(seat, turn), turn, key=lambda t: t.sent)

    # Facts

    def store(self, person, text, audience, turn=None):
        require(not turn or turn.sent > person.bars.get(text, NEVER), "TEXT_BARRED")
        twins = [f for f in person.facts if (f.text, f.audience) == (text, audience)]
        fact = twins[0] if twins else Fact(text, audience)
        if not twins:
            person.facts.append(fact)
        fact.sources.add((text, turn or CardEntry()))
        fact.retired.discard((text, turn))
        fact.written = now()
        return fact

    def say(self, turn, text, replaces=None):
        self.use_token(turn)
        person = turn.person
        old = replaces if replaces in self.visible(person, turn) else None
        is_retry = any(f.text == text and (text, turn) in f.sources for f in person.facts)
        require(old or not replaces or is_retry, "FACT_NOT_FOUND")
        fact = self.store(person, text, audience_of(turn), turn)
        if old:
            said = [s.sent for f in person.facts for t, s in f.sources if t == f.text == old.text]
            until = turn.sent - timedelta.resolution if old.text == text else max(turn.sent, *said)
            self._bar(person, old.text, until)
            self._retire(person, fact, old.text)
        return fact

    def forget(self, person, text):
        for fact in person.facts:
            gone = {(t, turn) for t, turn in fact.sources if text in (t, fact.text)}
            self.struck |= {turn.message for _, turn in gone}
            fact.sources -= gone
        person.facts = [fact for fact in person.facts if fact.text != text]
        self._bar(person, text)

    def edit(self, person, fact, text):
        if text != fact.text:
            self._bar(person, fact.text)
            self._retire(person, fact, fact.text)
            if fact.audience[0] in ("group", "external"):
                fact.audience = PRIVATE
            self._absorb(person, fact, lambda f: (f.text, f.audience) == (text, fact.audience))
        fact.text, fact.written = text, now()
        fact.sources.add((text, CardEntry()))

    def set_audience(self, person, fact, audience):
        copies = [copy for copy in person.facts if copy.text == fact.text]
        wider = [copy for copy in copies if copy.audience[0] != "private"]
        if fact.audience == WORKSPACE == audience or (audience == PRIVATE and not wider):
            return
        taken = [copy for copy in copies if copy.audience == audience]
        if audience == PRIVATE:
            taken += wider
            self._bar(person, fact.text)
        self._absorb(person, fact, taken.__contains__)
        fact.audience, fact.written = audience, now()

    def _retire(self, person, heir, text):
        for copy in person.facts:
            if copy.text == text and copy is not heir:
                copy.retired = set(copy.sources)
        self._absorb(person, heir, lambda copy: copy.text == text)

    def _absorb(self, person, heir, is_taken):
        for fact in [fact for fact in person.facts if fact is not heir and is_taken(fact)]:
            heir.retired |= fact.retired - heir.sources
            heir.sources |= fact.sources
            heir.written = max(heir.written, fact.written)
            person.facts.remove(fact)

    def _bar(self, person, text, time=None):
        person.bars[text] = max(person.bars.get(text, NEVER), time or now())

    # Names

    def set_name(self, turn, name):
        self.use_token(turn)
        require(turn.message not in self.struck, "EXCERPT_NOT_IN_MESSAGE")
        last, held = turn.account.names.get(turn.agent, (None, None))
        if not last or turn.sent >= last.sent:
            if not name and not held and last is not turn:
                turn.account.declines[turn.agent] = turn
            turn.account.names[turn.agent] = (turn, name)

    def offer(self, turn):
        self.use_token(turn)
        if granted := self.may_offer(turn):
            turn.account.offers[turn.agent] = turn
        return granted

    # The directory

    def member(self, person_id):
        if not any(person.id == person_id for person in self.people):
            self.people.append(Person(person_id, member=True))
        return next(person for person in self.people if person.id == person_id)

    def claim(self, member, account_id):
        account = self.accounts.get(account_id)
        if account and not account.person.member:
            self._merge(account.person, member)
        elif account and account.person is not member:
            self.release(account)
        self.accounts.setdefault(account_id, Account(account_id, member))

    def release(self, account):
        del self.accounts[account.id]
        self.barriers[account.id] = now()
        self.rooms = {key: room for key, room in self.rooms.items() if room.owner is not account}
        self.links = {key: link for key, link in self.links.items() if account not in key[1]}
        self.present = {k: turn for k, turn in self.present.items() if turn.account is not account}
        for place in self.turns + self.runs:
            if place.account is account:
                place.account = None

    def erase(self, person):
        theirs = [key for key, r in self.rooms.items() if r.owner and r.owner.person is person]
        direct = {t.room for t in self.turns if t.person is person and t.kind == "direct"}
        theirs += direct - self.rooms.keys()
        for run in self.runs:
            if run.destination and run.destination[0] in theirs:
                run.destination = (None, run.destination[1])
        for account in self.accounts_of(person):
            self.release(account)
        self.people.remove(person)
        self.runs = [run for run in self.runs if run.person is not person]

    def _merge(self, guest, member):
        self.people.remove(guest)
        for one, other in ((guest, member), (member, guest)):
            one.facts = [f for f in one.facts if f.written >= other.bars.get(f.text, NEVER)]
        for fact in guest.facts:
            twin = [f for f in member.facts if (f.text, f.audience) == (fact.text, fact.audience)]
            member.facts.append(fact)
            if twin:
                self._absorb(member, twin[0], [fact].__contains__)
        for text, time in guest.bars.items():
            self._bar(member, text, time)
        member.questions |= guest.questions
        for held in [*self.turns, *self.runs, *self.accounts.values()]:
            if held.person is guest:
                held.person = member
        seated, self.present = list(self.present.values()), {}
        for turn in seated:
            self._take_part(turn)
