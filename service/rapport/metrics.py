"""The instruments. They do nothing until `telemetry` has set up an exporter."""

from collections.abc import Callable, Iterable

from opentelemetry import metrics
from opentelemetry.metrics import CallbackOptions, Observation

from rapport.admission import Admission
from rapport.pool import Pool

meter = metrics.get_meter("rapport")

call_duration = meter.create_histogram(
    "rpc.server.call.duration",
    "s",
    "How long calls took.",
    # Finer at the low end than the conventions advise, since most calls take about a millisecond.
    explicit_bucket_boundaries_advisory=[
        *(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
    ],
)
refusals = meter.create_counter("rapport.refusals", "{call}", "Calls that failed, by reason.")
trimmed_blocks = meter.create_counter(
    "rapport.blocks.trimmed", "{block}", "Blocks that lost items to max_chars."
)


def observe_waiting_calls(admission: Admission) -> None:
    meter.create_observable_up_down_counter(
        "rapport.calls.waiting",
        [lambda options: [Observation(admission.waiting)]],
        "{call}",
        "Calls that wait for their workspace's turn.",
    )


def observe_pool(pool: Pool) -> None:
    name = {"db.client.connection.pool.name": "rapport"}

    def observe(metric: str, unit: str, read: Callable[[], Iterable[Observation]]) -> None:
        def callback(options: CallbackOptions) -> Iterable[Observation]:
            return read()

        meter.create_observable_up_down_counter(f"db.client.connection.{metric}", [callback], unit)

    def by_state() -> Iterable[Observation]:
        for state, count in (("used", pool.used), ("idle", pool.idle)):
            yield Observation(count, name | {"db.client.connection.state": state})

    observe("count", "{connection}", by_state)
    observe("max", "{connection}", lambda: [Observation(pool.size, name)])
    observe("pending_requests", "{request}", lambda: [Observation(pool.waiting, name)])
