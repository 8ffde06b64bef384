"""A real S3 server on loopback: SeaweedFS, from PIXELWRIGHT_TEST_WEED or PATH."""

import json
import os
import random
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support import require, wait_until

KEY_ID, SECRET, BUCKET = "tester", "seaweed-test-secret", "pixelwright"
_SERVICES = ("master", "volume", "filer", "s3")
# Each service also takes the port this far above its own.
_TO_GRPC = 10_000


@contextmanager
def seaweed(folder):
    """Yields the settings that reach it."""
    weed = shutil.which(os.environ.get("PIXELWRIGHT_TEST_WEED", "weed"))
    require(weed, "SeaweedFS is not installed: put `weed` on PATH, or set PIXELWRIGHT_TEST_WEED")
    ports = dict(zip(_SERVICES, _free_ports(), strict=True))
    credentials = [{"accessKey": KEY_ID, "secretKey": SECRET}]
    identity = {"name": KEY_ID, "credentials": credentials, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}), encoding="utf-8")
    command = [
        *(weed, "server", "-s3", "-dir=.", "-s3.config=s3.json"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"),
        *("-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=20"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *(f"-{service}.port={port}" for service, port in ports.items()),
    ]
    with (folder / "weed.log").open("wb") as log:
        # By default the first write waits for seven volumes, which take 2.5 s each.
        env = {**os.environ, "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        wait_until(lambda: _listens(ports["s3"]) or server.poll() is not None, 120)
        assert server.poll() is None, (folder / "weed.log").read_text(errors="replace")
        _make_bucket(ports["filer"])
        yield {
            "STORAGE_PROVIDER_TYPE": "s3",
            "STORAGE_S3_ENDPOINT": f"http://127.0.0.1:{ports['s3']}",
            "STORAGE_S3_ACCESS_KEY_ID": KEY_ID,
            "STORAGE_S3_SECRET_ACCESS_KEY": SECRET,
        }
    finally:
        server.kill()
        server.wait()
        for service, port in ports.items():
            Path(f"/tmp/seaweedfs-{service}-grpc-{port + _TO_GRPC}.sock").unlink(missing_ok=True)


def _make_bucket(filer_port):
    """To SeaweedFS a bucket is a folder. The first write makes a volume, after which the master
    "warms up" for 15 s; the second waits for that, so that no test has to."""
    import httpx2

    url = f"http://127.0.0.1:{filer_port}/buckets/{BUCKET}/ready"
    for _ in range(2):
        wait_until(lambda: httpx2.put(url, content=b"yes", timeout=120).is_success, 120)


def _free_ports():
    """Below the range that the system hands out, so that no client takes one meanwhile."""
    found = []
    for port in random.SystemRandom().sample(range(12_000, 22_000), 1000):
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", port)),
            socket.create_server(("127.0.0.1", port + _TO_GRPC)),
        ):
            found.append(port)
        if len(found) == len(_SERVICES):
            break
    return found


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
