"""The delegation engine: every child, at any depth, works for the root's initiator.

`work` needs a key with the dispatch scope. `main` adds a person and a fact, so it needs admin.
"""

import asyncio
from uuid import uuid4

from rapport.client import AsyncClient, Audience, Person, RunStatus

PLAN: dict[str, object] = {"research": {"papers": {}, "patents": {}}, "draft": {}}


async def work(rapport, run_id, context, plan):
    if plan:
        # One call records all the children, and returns the context that they share.
        children = {f"{run_id}/{step}": steps for step, steps in plan.items()}
        shared = (await rapport.delegate(parent_run_id=run_id, run_ids=children)).run_context
        async with asyncio.TaskGroup() as group:
            for child_id, steps in children.items():
                group.create_task(work(rapport, child_id, shared, steps))
    else:
        print(f"[{run_id.partition('/')[2]}]\n{context.text}\n")
    await rapport.update_run(run_id=run_id, status=RunStatus.RUN_STATUS_COMPLETED)


async def main():
    async with AsyncClient() as rapport:
        await rapport.upsert_people(people=[Person(person_id="example-mei", name="Mei")])
        await rapport.create_fact(
            person_id="example-mei",
            text="wants sources cited",
            audience=Audience.AUDIENCE_WORKSPACE,
        )
        run_id = uuid4().hex
        root = await rapport.start_run(run_id=run_id, title="Survey", person_id="example-mei")
        await work(rapport, run_id, root.run_context, PLAN)


if __name__ == "__main__":
    asyncio.run(main())
