"""The network namespace that a test cluster has to itself."""

import os
import socket
import subprocess
import sys


def require_own_network(make_target: str) -> None:
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        sys.exit(f"This needs a network of its own: run it as `make {make_target}`.")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"


def ip(command: str, within: list[str] | None = None) -> None:
    subprocess.run([*(within or []), "ip", *command.split()], check=True)
