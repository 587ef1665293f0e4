"""Keeps grpc's network threads from interrupting the event loop."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import grpc


@contextmanager
def patient_network_threads() -> Iterator[None]:
    """For a server made in here, they keep their share of the processor but take none by waking.

    They wake several times a call, and each would throw the loop off its core. The thread that
    hands calls to the loop must stay prompt, so an idle channel starts the others ahead of it.
    """
    if sys.platform != "linux" or os.sched_getscheduler(0) != os.SCHED_OTHER:
        yield
        return
    _set_policy(os.SCHED_BATCH)
    with grpc.insecure_channel("unix:never-called"):
        _set_policy(os.SCHED_OTHER)
        yield


def _set_policy(policy: int) -> None:
    with suppress(OSError):  # A sandbox may forbid it.
        os.sched_setscheduler(0, policy, os.sched_param(0))
