"""Run a command against a throw-away Neo4j server: `uv run tools/with_neo4j.py COMMAND...`

The command gets CHUNK_KG_STORE, NEO4J_USERNAME and NEO4J_PASSWORD. The server listens on loopback only,
and its data is deleted afterwards. It needs Java 17 or 21, and Maven to download Neo4j once.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evigraph_common.errors import ServiceError
from evigraph_common.outputs import atomic_file

POM = Path(__file__).parent / "neo4j" / "pom.xml"

_HOST = "127.0.0.1"
_START_SECONDS = 300
_SETTINGS = f"""
server.default_listen_address={_HOST}
server.default_advertised_address={_HOST}
server.http.enabled=false
server.https.enabled=false
server.bolt.telemetry.enabled=false
dbms.usage_report.enabled=false
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
"""
_OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch")


def missing_programs() -> list[str]:
    return [program for program in ("java", "mvn") if not shutil.which(program)]


def _classpath() -> str:
    saved = POM.parent / "target" / "classpath.txt"
    is_current = saved.exists() and saved.stat().st_mtime >= POM.stat().st_mtime
    if not (is_current and all(Path(jar).exists() for jar in saved.read_text().split(os.pathsep))):
        print("Resolving Neo4j with Maven; the first time downloads about 150 MB", file=sys.stderr)
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"
        with atomic_file(saved) as partial:
            options = ["--batch-mode", "--quiet", "--file", str(POM), f"-Dmdep.outputFile={partial}"]
            command = [str(shutil.which("mvn")), *options, goal]
            maven = subprocess.run(command, capture_output=True, text=True, check=False)
            if maven.returncode:
                raise ServiceError(
                    f"Maven could not download Neo4j:\n{(maven.stdout + maven.stderr)[-1500:]}"
                )
    return saved.read_text()


class Neo4jServer:
    """A server in the folder `home`. After `kill` it can `start` again, with its data and its address."""

    def __init__(self, home: Path, *, long_run: bool = False) -> None:
        with socket.socket() as probe:
            probe.bind((_HOST, 0))
            self._port = probe.getsockname()[1]
        self._home = home
        self._process: subprocess.Popen[bytes] | None = None
        self.address = f"bolt://{_HOST}:{self._port}"
        self.login = "neo4j", secrets.token_hex(12)
        # The quick compiler alone halves the start, and would slow a benchmark.
        tuning = (
            ["-Xmx3g", "-XX:+UseParallelGC"]
            if long_run
            else ["-Xmx2g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        )
        opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES]
        self._command = ["java", *tuning, *opens, "org.neo4j.server.CommunityEntryPoint"]
        self._command += [f"--home-dir={home}", f"--config-dir={home}", "--console-mode"]
        self._settings = (
            f"{_SETTINGS}server.bolt.listen_address={_HOST}:{self._port}\n"
            f"server.bolt.advertised_address={_HOST}:{self._port}\n"
            f"server.memory.pagecache.size={'2g' if long_run else '512m'}\n"
        )

    @property
    def environment(self) -> dict[str, str]:
        user, password = self.login
        return {
            "CHUNK_KG_STORE": self.address,
            "NEO4J_USERNAME": user,
            "NEO4J_PASSWORD": password,
            "NEO4J_DATABASE": "neo4j",
        }

    def start(self, settings: str = "") -> None:
        """Start the server, with these further lines in its `neo4j.conf`."""
        (self._home / "neo4j.conf").write_text(f"{self._settings}{settings}\n")
        is_new = not (self._home / "data").exists()
        log = self._home / "console.log"
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                self._command,
                env=os.environ | {"CLASSPATH": _classpath()},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + _START_SECONDS
        while b"Started." not in log.read_bytes():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise ServiceError(f"Neo4j did not start:\n{log.read_text(errors='replace')[-1500:]}")
            time.sleep(0.1)
        if is_new:
            self._set_password()

    def _set_password(self) -> None:
        import neo4j

        with neo4j.GraphDatabase.driver(
            self.address, auth=("neo4j", "neo4j"), telemetry_disabled=True
        ) as driver:
            query = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $password"
            driver.execute_query(query, password=self.login[1], database_="system")

    def cpu_seconds(self) -> float:
        """The processor time that the server has used. Linux only: the clock's id encodes the process's."""
        return time.clock_gettime((~self._process.pid << 3) | 2) if self._process else 0.0

    def restart(self, settings: str = "") -> None:
        """Stop the server cleanly and `start` it again."""
        if self._process is not None:
            self._process.terminate()
            self._process.wait()
        self.start(settings)

    def kill(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()


@contextmanager
def throw_away_server(*, long_run: bool = False) -> Iterator[Neo4jServer]:
    if missing := missing_programs():
        raise ServiceError(
            f"a throw-away Neo4j needs Java 17 or 21 and Maven; not found: {', '.join(missing)}"
        )
    with tempfile.TemporaryDirectory(prefix="neo4j-") as home:
        server = Neo4jServer(Path(home), long_run=long_run)
        try:
            server.start()
            yield server
        finally:
            server.kill()


def main(command: list[str]) -> int:
    command = command[1:] if command[:1] == ["--"] else command
    if not command or command[0] in ("-h", "--help"):
        print(__doc__)
        return 0 if command else 2
    # As an exception, a request to end also stops the server.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        with throw_away_server() as server:
            status = subprocess.run(command, env=os.environ | server.environment, check=False).returncode
    except (ServiceError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
