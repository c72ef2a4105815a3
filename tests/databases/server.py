"""A PostgreSQL server of the tests' own, on loopback, in a temporary folder."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pytest

PASSWORD = "s3cr#t p@ss:w%rd"


@dataclass(frozen=True)
class Server:
    port: int

    def url(self, database="postgres", password=PASSWORD):
        secret = f":{quote(password, safe='')}" if password else ""
        return f"postgresql://ann{secret}@127.0.0.1:{self.port}/{database}"

    def connect(self, database="postgres"):
        import psycopg

        return psycopg.connect(self.url(database), autocommit=True)

    def wait_for_sleepers(self, count):
        query = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        deadline = time.monotonic() + 60
        with self.connect() as connection:
            while connection.execute(query).fetchone() != (count,):
                assert time.monotonic() < deadline
                time.sleep(0.02)


@contextmanager
def running_server():
    pytest.importorskip("psycopg", reason="the postgres extra is not installed")
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if not found[0]:
        pytest.skip("PostgreSQL's server is not installed (on Debian: the postgresql package)")
    programs, user = Path(found[0]).parent, "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *words):
            command = [programs / program, "-D", "data", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        for path in (folder, Path(folder, "password")) if user else ():
            shutil.chown(path, user)
        run("initdb", "-NU", "ann", "--pwfile=password", "-A", "md5", "-E", "UTF8", "--no-locale")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        settings = f"-h 127.0.0.1 -p {port} -F -c unix_socket_directories="
        run("pg_ctl", "start", "-w", "-l", "log", "-o", settings)
        try:
            yield Server(port)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
