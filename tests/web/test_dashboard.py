"""The operators' pages."""

from playwright.sync_api import expect

from rapport.v1 import resources_pb2 as pb
from tests.dreaming.scripted_model import Endpoint, http_error
from tests.support.servers import Server
from tests.support.workspaces import Workspace, account, group, public
from tests.web.support import card_path, dialog, expect_heading, fact_row, press, sign_in


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    press(page, "Search")


def test_search_keeps_its_words_across_pages(operator, workspace):
    expect(operator.get_by_text("Nobody here yet")).to_be_visible()
    testers = [pb.Person(person_id=f"p{n:02}", job_title="Tester") for n in range(51)]
    workspace.UpsertPeople(people=testers)
    workspace.turn(account("U7", display_name="Žofia"))
    workspace.member("zed")
    names = operator.locator("tbody .name")

    search(operator, "test")
    expect(names).to_have_count(50)
    press(operator, "Next page")
    expect(names).to_have_text(["p50"])
    search(operator, "žof")
    expect(names).to_have_text(["Žofia"])
    search(operator, "nobody & !")
    expect(operator.get_by_text("Nobody matches")).to_be_visible()


def test_an_actor_shows_its_name_offer_and_links(operator, workspace):
    turn = workspace.turn("ann", text="Please call me Anya", message={"id": "m-1"})
    turn.OfferNameQuestion()
    turn.SetPreferredName(name="Anya", excerpt="call me Anya")
    code = turn.BeginLink().code
    other = account("42", "telegram")
    workspace.turn(other, text=code).CompleteLink(code=code)
    workspace.turn(account("ann", display_name="A. U."), group(), agent="atlas")

    press(operator, "Actors")
    expect(operator.locator("tbody tr", has_text="telegram")).to_contain_text("Linked account")
    operator.get_by_label("Agent id").fill("atlas")
    press(operator, "Filter")
    expect(operator.locator("tbody .name")).to_have_text(["A. U."])
    operator.go_back()
    press(operator.locator("tbody tr", has_text="Preferred name"), "Anya")
    for words in ("call me Anya", "message m-1", "won't be allowed to ask again", "42 on telegram"):
        expect(operator.locator("main")).to_contain_text(words)
    press(dialog(operator, "Revoke…"), "Revoke")
    assert workspace.block(other).sender.label == "42"


def test_the_inspector_shows_the_real_block_and_each_verdict(operator, workspace):
    workspace.member("ann", accounts=[account("ann"), account("a@example.com", "email")])
    turn = workspace.turn("ann", text="Call me Anya")
    turn.SetPreferredName(name="Anya", excerpt="Call me Anya")
    turn.remember("likes tea")
    workspace.turn("ann", group("leads")).remember("likes jazz")
    block = operator.locator("pre")

    press(operator, "Inspector")
    search(operator, "an")
    press(operator, "Ann")
    assert block.text_content() == workspace.block("ann").text

    operator.get_by_role("combobox", name="Conversation").select_option(
        "Private group leads on slack"
    )
    press(operator, "Show the block")
    real = workspace.block("ann", group("leads")).text
    assert block.text_content() == real
    expect(fact_row(operator, "jazz")).to_contain_text("In the block")
    expect(fact_row(operator, "tea")).to_contain_text("Hidden here")

    operator.get_by_text("Another conversation, or a budget").click()
    operator.get_by_label("Budget").fill(str(len(real) - 1))
    press(operator, "Show the block")
    expect(fact_row(operator, "jazz")).to_contain_text("Over the limit")


def test_the_inspector_takes_a_turn_or_a_run(operator, workspace):
    workspace.turn("bob", public()).remember("likes tables")
    turn = workspace.turn(account("ann", insider=True), public())
    run = workspace.StartRun(run_id="r1", turn_id=turn.id).run_context
    thread = workspace.replay(turn.request).context
    press(operator, "Inspector")
    for subject, given, text in (("Turn", turn.id, thread.text), ("Run", "r1", run.text)):
        operator.get_by_label("Inspect a").select_option(subject)
        operator.get_by_label("Its id").fill(given)
        press(operator, "Show the block")
        assert operator.locator("pre").text_content() == text
    operator.get_by_label("Its id").fill("r2")
    press(operator, "Show the block")
    expect(operator.get_by_role("alert")).to_have_text("There is no such run.")


def test_the_audit_page_shows_what_was_done_here(operator, workspace):
    workspace.member("ann")
    operator.goto(card_path("ann"))
    press(operator, "Who viewed or changed it")
    newest = operator.locator("tbody tr").first
    for words in ("Viewed facts", "Your key", "ann"):
        expect(newest).to_contain_text(words)
    expect(operator.get_by_text("Signed in")).to_have_count(0)
    press(operator, "Audit")
    expect(operator.get_by_text("Signed in")).to_have_count(1)


def test_dreaming_says_that_it_needs_a_model(operator):
    press(operator, "Dreaming")
    expect(operator.get_by_text("No passes yet")).to_be_visible()
    press(operator, "Run now")
    expect(operator.locator("main")).to_contain_text("No Dreaming worker is running")


def test_dreaming_shows_what_was_accepted_refused_and_left(new_page, own_database_url):
    with Endpoint() as model, Server(own_database_url, *model.flags) as server:
        workspace = Workspace(server)
        workspace.turn("ann", text="I prefer numbers in tables.")
        model.script.propose("prefers numbers in tables")
        model.script.propose("likes jazz")
        page = sign_in(new_page(server), workspace.credential, "/dreaming")
        press(page, "Run now")
        for words in ("1 accepted", "1 refused", "Not borne out by their words"):
            expect(page.locator(".pass")).to_contain_text(words)

        model.script.fault = lambda asked: http_error(401)
        workspace.turn("ann", text="I prefer short answers.")
        press(page, "Run now")
        expect(page.get_by_role("status")).to_contain_text("left 1 message")
        expect(page.locator(".pass").first).to_contain_text("refused the API key")


def test_the_longest_texts_fit_a_phone(operator, workspace):
    long = "w" * 500
    workspace.member(long, name=long, job_title=long, unit=long, policies=[long])
    fact = workspace.turn(long, group(long), agent=long).remember(long)
    (actor,) = workspace.ListActors().actors
    operator.set_viewport_size({"width": 320, "height": 640})
    for path, heading in {
        "/people": "Users",
        card_path(long): long,
        f"/card/history?fact={fact.id}": "history",
        "/actors": "Actors",
        f"/actor?id={actor.actor_id}": long,
        f"/inspector?person={long}": "inspector",
        "/audit": "Audit",
    }.items():
        operator.goto(path)
        expect_heading(operator, heading)
        assert operator.evaluate("document.documentElement.scrollWidth") == 320, path
