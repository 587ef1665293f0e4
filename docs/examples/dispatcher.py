"""The dispatcher: starts a task, decides by the directory's policies, and asks the right people.

`dispatch` and `ask` need a key with the dispatch scope. `main` adds people, so it needs directory.
"""

from uuid import uuid4

from rapport.client import Client, Person, RunStatus


def dispatch(rapport, run_id, title, needs, **origin):
    """The task's prompt, or None if it isn't allowed. `origin` is a turn_id or a person_id."""
    context = rapport.start_run(run_id=run_id, project="omni", title=title, **origin).run_context
    # Only the directory grants anything: never decide by the header or by a fact.
    if needs not in context.initiator.policies:
        rapport.update_run(run_id=run_id, status=RunStatus.RUN_STATUS_CANCELLED)
        return None
    return f"{context.text}\n\nTask: {title}"


def ask(rapport, run_id, question_id, job_title):
    """Pauses the run on a question. The blocks of those who can answer count it."""
    people = list(rapport.find_people_by_title.all(job_title=job_title))
    rapport.open_question(question_id=question_id, person_ids=[p.person_id for p in people])
    rapport.update_run(run_id=run_id, status=RunStatus.RUN_STATUS_WAITING)
    return people


def main(rapport):
    rapport.upsert_people(
        people=[
            Person(person_id="example-ivan", name="Ivan", role="operator", policies=["deploy"]),
            Person(person_id="example-chen", name="Chen", job_title="Senior Tester"),
        ]
    )
    if not dispatch(rapport, uuid4().hex, "Deploy", "deploy", person_id="example-chen"):
        print("Chen may not deploy.")

    run_id, question_id = uuid4().hex, uuid4().hex
    print(dispatch(rapport, run_id, "Deploy", "deploy", person_id="example-ivan"))
    print("Waiting for:", *(person.name for person in ask(rapport, run_id, question_id, "testers")))
    rapport.close_question(question_id=question_id)
    rapport.update_run(run_id=run_id, status=RunStatus.RUN_STATUS_COMPLETED)


if __name__ == "__main__":
    with Client() as client:
        main(client)
