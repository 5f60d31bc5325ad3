"""An S3 server on loopback, behind a proxy that counts requests and can delay or spoil them."""

import http.client
import json
import re
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from testkit import ROOT

TOOLS = ROOT / ".tools" / "object-store"
LOOPBACK = "127.0.0.1"
BUCKET = "data"
ANYONE = {"name": "anonymous", "actions": ["Admin", "Read", "Write", "List"]}


@dataclass
class Store:
    """What the proxy does to each GET of an object's bytes, and what it has seen of them."""

    server_port: int
    proxy_port: int = 0
    latency: float = 0.0  # in seconds, for any request
    faults: list[str] = field(default_factory=list)  # "throttle", "drop" or "", for each next GET
    gets: list[int] = field(default_factory=list)  # the bytes that each asked for
    waiting: int = 0
    most_waiting: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def settings(self) -> dict[str, str]:
        s3a = {
            "endpoint": f"http://{LOOPBACK}:{self.proxy_port}",
            "endpoint.region": "us-east-1",
            "path.style.access": "true",
            "aws.credentials.provider": "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider",
            "connection.ssl.enabled": "false",
            "retry.interval": "10ms",
            "retry.throttle.interval": "10ms",
        }
        return {
            "spark.driver.extraClassPath": f"{TOOLS / 'jars'}/*",
            **{f"spark.hadoop.fs.s3a.{key}": value for key, value in s3a.items()},
        }

    def put(self, key: str, data: bytes) -> str:
        """Gives the object's URI."""
        status, _, body = self.ask("PUT", f"/{BUCKET}/{key}", data, {})
        if status != http.client.OK:
            raise OSError(f"the store refuses {key}: {body!r}")
        return f"s3a://{BUCKET}/{key}"

    def ask(
        self, method: str, path: str, data: bytes, headers: dict[str, str]
    ) -> tuple[int, list[tuple[str, str]], bytes]:
        connection = http.client.HTTPConnection(LOOPBACK, self.server_port)
        try:
            connection.request(method, path, data or None, headers)
            response = connection.getresponse()
            return response.status, response.getheaders(), response.read()
        finally:
            connection.close()


class _Proxy(ThreadingHTTPServer):
    request_queue_size = 256
    store: Store

    def handle_error(self, *_: object) -> None:
        """A client may hang up."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Proxy

    def do_GET(self) -> None:
        store, fault = self.server.store, ""
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        with store.lock:
            if wanted:
                store.gets.append(int(wanted[2]) - int(wanted[1]) + 1)
                fault = store.faults.pop(0) if store.faults else ""
            store.waiting += 1
            store.most_waiting = max(store.most_waiting, store.waiting)
        time.sleep(store.latency)
        status, headers, body = store.ask(self.command, self.path, b"", dict(self.headers))
        with store.lock:
            store.waiting -= 1
        if fault == "throttle":
            status, headers, body = 503, [], b"<Error><Code>SlowDown</Code></Error>"
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        if not any(name.lower() == "content-length" for name, _ in headers):
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "drop" else body)
        self.close_connection = fault == "drop"

    do_HEAD = do_GET


@contextmanager
def running(folder: Path) -> Iterator[Store]:
    """Starts SeaweedFS, with its data in `folder`."""
    names = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    options = {**ports, "ip": LOOPBACK, "ip.bind": LOOPBACK, "s3.ip.bind": LOOPBACK, "dir": folder}
    options |= {"s3.port.iceberg": 0, "master.telemetry": "false", "master.volumeSizeLimitMB": 256}
    options |= {"master.raftHashicorp": "true", "volume.minFreeSpace": "100MiB", "volume.max": 64}
    options["s3.config"] = folder / "identities.json"
    (folder / "identities.json").write_text(json.dumps({"identities": [ANYONE]}))
    command = [str(TOOLS / "server" / "bin" / "weed"), "server", "-s3"]
    command += [f"-{key}={value}" for key, value in options.items()]
    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        server = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))
        stack.callback(server.kill)
        proxy = stack.enter_context(_Proxy((LOOPBACK, 0), _Handler))
        proxy.store = Store(ports["s3.port"], proxy.server_port)
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        stack.callback(proxy.shutdown)
        _await_bucket(proxy.store, folder / "log")
        yield proxy.store


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


def _await_bucket(store: Store, log: Path) -> None:
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        try:
            store.ask("PUT", f"/{BUCKET}", b"", {})
            store.put("ready", b"yes")
            return
        except OSError:
            time.sleep(0.2)
    raise TimeoutError(f"SeaweedFS does not start:\n{log.read_text()[-2000:]}")
