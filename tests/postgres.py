"""A throw-away PostgreSQL server, which listens on no network address."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

# The server refuses to run as root, and its own user cannot enter pytest's temporary folders.
USER = "postgres" if os.geteuid() == 0 else None


class Server:
    def __init__(self, programs, folder):
        self._programs, self.folder = programs, folder

    def run(self, program, *arguments):
        command = [self._programs / program, "-D", f"{self.folder}/data", *arguments]
        result = subprocess.run(command, user=USER, cwd=self.folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    def start(self):
        # After a vacuum of the catalogue a new connection has a file to write, and on a full disk would fail.
        options = f"-k {self.folder} -c listen_addresses='' -c fsync=off -c autovacuum=off"
        self.run("pg_ctl", "start", "--wait", "--log=server.log", "-o", options)

    def stop(self, mode="immediate"):
        """By default as a crash would, so that the next start has to recover."""
        self.run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def execute(self, sql):
        import psycopg

        with psycopg.connect(host=self.folder, user="postgres", autocommit=True) as connection:
            connection.execute(sql)

    @contextmanager
    def database(self, options=""):
        """The URL of a new one."""
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name} {options}")
        try:
            yield f"postgresql://postgres@/{name}?host={self.folder}"
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def copy_of(self, url):
        quick = int(Path(self.folder, "data", "PG_VERSION").read_text()) >= 15
        return self.database(f"TEMPLATE {urlsplit(url).path[1:]}" + " STRATEGY FILE_COPY" * quick)


@contextmanager
def running_server():
    programs = _programs()
    if programs is None:
        _without_postgres("PostgreSQL is not installed")
    try:
        import psycopg  # noqa: F401
    except ImportError:
        _without_postgres("the postgres extra is not installed")
    with tempfile.TemporaryDirectory(prefix="studypath-pg-") as folder:
        if USER:
            shutil.chown(folder, USER)
        server = Server(programs, folder)
        server.run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.stop()


def _programs():
    """The folder that holds the server's programs. Debian keeps them off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


def _without_postgres(reason):
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"{reason}, and CI must test on PostgreSQL")
    pytest.skip(reason)
