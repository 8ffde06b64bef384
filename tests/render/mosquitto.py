"""A real Mosquitto on loopback, which a test can stop and start."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from paho.mqtt import publish

from tests.support import free_port, require, wait_until


def _program(name):
    found = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    return require(found, "needs Mosquitto")


class Broker:
    def __init__(self, folder, login, settings):
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._auth = login and {"username": login[0], "password": login[1]}
        self._config, self._log = folder / "mosquitto.conf", folder / "log"
        self._process = None
        lines = [
            f"listener {self.port} 127.0.0.1",
            # Started by root, it would become a user who cannot read these files.
            f"user {getpass.getuser()}",
            f"allow_anonymous {str(not login).lower()}",
            *settings,
        ]
        if login:
            passwords = folder / "passwords"
            command = [_program("mosquitto_passwd"), "-b", "-c", passwords, *login]
            subprocess.run(command, check=True, capture_output=True)
            lines.append(f"password_file {passwords}")
        self._config.write_text("\n".join([*lines, ""]))

    def start(self):
        """With no retained message, on the same port as before."""
        with self._log.open("a") as log:
            command = [_program("mosquitto"), "-c", self._config]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_until(self._answers)

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def publish(self, topic, payload, retain=False):
        """Returns once the broker has it."""
        publish.single(topic, payload, 1, retain, "127.0.0.1", self.port, auth=self._auth or None)

    def _answers(self):
        assert self._process.poll() is None, self._log.read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False


@contextmanager
def broker(login=None, settings=()):
    """`login` is a user and a password. `settings` are more lines of mosquitto.conf."""
    with tempfile.TemporaryDirectory() as folder:
        started = Broker(Path(folder), login, settings)
        try:
            started.start()
            yield started
        finally:
            started.stop()
