"""Hand a job to the run's fork server. Every job pays for what this file imports."""

import os
import socket
from contextlib import suppress

ADDRESS = "OMICSTRATA_FORK_SERVER"  # the variable that names its socket


def hand_over(marker: str, threads: str) -> int | None:
    """The job's exit status, or None if there is no server. The job ends when this process does."""
    if ADDRESS not in os.environ:
        return None
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
        if connection.connect_ex("\0" + os.environ[ADDRESS]):
            return None
        with suppress(ConnectionError):
            connection.send(os.fsencode(f"{marker}\0{threads}"))
            if status := connection.recv(1):
                return status[0]
    from omicstrata.steps.job import report_killed

    report_killed(marker)
    return 1
