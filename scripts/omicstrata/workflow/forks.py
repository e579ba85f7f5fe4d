"""A fork server for the jobs of a run on one machine, since imports take longer than most of the mathematics."""

import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from omicstrata.steps.client import ADDRESS
from omicstrata.workflow.directives import LAUNCHER

AVAILABLE = sys.platform == "linux"  # macOS's system libraries do not survive a fork


@contextmanager
def fork_server() -> Iterator[None]:
    """Jobs that start within this block find it through the environment."""
    name = f"omicstrata-{secrets.token_hex(8)}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind("\0" + name)  # abstract, so that a killed run leaves no file behind
        listener.listen()
        command = [sys.executable, "-P", str(LAUNCHER), str(listener.fileno())]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
    os.environ[ADDRESS] = name
    with process:
        yield
        del os.environ[ADDRESS]
