"""Python's cycle collector, in a process that runs for long."""

import gc

OBJECTS_BETWEEN_RUNS = 50_000
"""With Python's 700, it takes a third of the time of a job that builds many links."""


def spare_the_collector() -> None:
    """What is loaded by now stays, so it need not keep walking through that."""
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_RUNS)
