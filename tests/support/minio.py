"""A real MinIO on loopback, standing in for one OBS region."""

import itertools
import json
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import boto3
from botocore.config import Config

from tests.support.programs import free_port, program

ACCESS_KEY, SECRET_KEY = "dummy-access-key", "dummy-secret-key"


class Minio:
    def __init__(self, port, region):
        self.endpoint, self.region = f"http://127.0.0.1:{port}", region
        self.variables = {"HW_ACCESS_KEY": ACCESS_KEY, "HW_SECRET_KEY": SECRET_KEY}
        self.client = boto3.Session(ACCESS_KEY, SECRET_KEY, region_name=region).client(
            "s3", endpoint_url=self.endpoint, config=Config(signature_version="s3v4", proxies={})
        )
        self._numbers = itertools.count(1)

    def bucket(self, files=None, public=False):
        """The name of a new bucket with these objects. Anyone may read, but not list, a public one."""
        name = f"bucket-{next(self._numbers)}"
        self.client.create_bucket(Bucket=name)
        for key, content in (files or {}).items():
            self.client.put_object(Bucket=name, Key=key, Body=content)
        if public:
            statement = {
                "Effect": "Allow",
                "Principal": "*",
                "Action": "s3:GetObject",
                "Resource": f"arn:aws:s3:::{name}/*",
            }
            policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
            self.client.put_bucket_policy(Bucket=name, Policy=policy)
        return name


@contextmanager
def running_minio(folder, region="cn-north-4"):
    """`folder` is an empty directory for the server's data and log."""
    port = free_port()
    environment = {
        "HOME": str(folder),
        "MINIO_ROOT_USER": ACCESS_KEY,
        "MINIO_ROOT_PASSWORD": SECRET_KEY,
        "MINIO_SITE_REGION": region,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
    }
    command = [program("minio"), "server", "--quiet", "--address", f"127.0.0.1:{port}", folder / "data"]
    log = folder / "minio.log"
    with log.open("wb") as output:
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        _wait_until_ready(server, port, log)
        yield Minio(port, region)
    finally:
        server.kill()
        server.wait()


def _wait_until_ready(server, port, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/minio/health/cluster", timeout=5):
            return
        time.sleep(0.1)
    raise AssertionError(f"MinIO did not start:\n{log.read_text()}")
