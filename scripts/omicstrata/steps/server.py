"""The fork server of a run on one machine. It imports each library once, and every job is a copy of it."""

import multiprocessing
import os
import select
import signal
import socket
import struct
import sys
import threading
from contextlib import suppress

from omicstrata.steps import job
from omicstrata.steps.imports import import_step

REQUEST_BYTES = 1 << 16


def serve(descriptor: int) -> int:
    """Answer on a listening socket until standard input closes, as it does however Snakemake ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # an interrupt ends a job through its client
    with socket.socket(fileno=descriptor) as listener:
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as connection:
                if _user(connection) == os.geteuid() and (request := connection.recv(REQUEST_BYTES)):
                    _fork(listener, connection, *os.fsdecode(request).split("\0"))
    for child in multiprocessing.active_children():
        child.kill()
        child.join()
    return 0


def _user(connection: socket.socket) -> int:
    """An abstract socket has no permissions, so the server asks who is calling."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    return struct.unpack("iII", credentials)[1]


def _fork(listener: socket.socket, connection: socket.socket, marker: str, threads: str) -> None:
    def end_with_client() -> None:
        select.select([connection], [], [])
        os._exit(1)

    def work() -> None:
        listener.close()
        threading.Thread(target=end_with_client, daemon=True).start()
        connection.send(bytes([job.run(marker, threads)]))

    with suppress(Exception):  # the job meets the same error, and reports it
        import_step(job.read_order(marker)[1])
    multiprocessing.get_context("fork").Process(target=work).start()
