"""A real S3 server on loopback: SeaweedFS, from PIXELWRIGHT_TEST_WEED or PATH."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support import require, wait_until

KEY_ID, SECRET, BUCKET = "tester", "seaweed-test-secret", "pixelwright"
_SERVICES = ("master", "volume", "filer", "s3")


@contextmanager
def seaweed(folder):
    """Yields the settings that reach it."""
    weed = shutil.which(os.environ.get("PIXELWRIGHT_TEST_WEED", "weed"))
    require(weed, "SeaweedFS is not installed: put `weed` on PATH, or set PIXELWRIGHT_TEST_WEED")
    flags = [f"{service}.port{kind}" for service in _SERVICES for kind in ("", ".grpc")]
    ports = dict(zip(flags, _free_ports(len(flags)), strict=True))
    credentials = [{"accessKey": KEY_ID, "secretKey": SECRET}]
    identity = {"name": KEY_ID, "credentials": credentials, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}), encoding="utf-8")
    command = [
        *(weed, "server", "-s3", "-dir=.", "-s3.config=s3.json"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"),
        *("-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=20"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *(f"-{flag}={port}" for flag, port in ports.items()),
    ]
    with (folder / "weed.log").open("wb") as log:
        # By default the first write waits for seven volumes, which take 2.5 s each.
        env = {**os.environ, "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        wait_until(lambda: _listens(ports["s3.port"]) or server.poll() is not None, 120)
        assert server.poll() is None, (folder / "weed.log").read_text(errors="replace")
        _make_bucket(ports["filer.port"])
        yield {
            "STORAGE_PROVIDER_TYPE": "s3",
            "STORAGE_S3_ENDPOINT": f"http://127.0.0.1:{ports['s3.port']}",
            "STORAGE_S3_ACCESS_KEY_ID": KEY_ID,
            "STORAGE_S3_SECRET_ACCESS_KEY": SECRET,
        }
    finally:
        server.kill()
        server.wait()
        for service in _SERVICES:
            port = ports[f"{service}.port.grpc"]
            Path(f"/tmp/seaweedfs-{service}-grpc-{port}.sock").unlink(missing_ok=True)


def _make_bucket(filer_port):
    """To SeaweedFS a bucket is a folder. Writing in it also waits until there is a volume."""
    import httpx2

    url = f"http://127.0.0.1:{filer_port}/buckets/{BUCKET}/ready"
    wait_until(lambda: httpx2.put(url, content=b"yes", timeout=120).is_success, 120)


def _free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
