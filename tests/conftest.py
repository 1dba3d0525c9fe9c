import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from support.llm_servers import serve_real_model, serve_script

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With `-n`, one worker takes all that needs the Neo4j server, and no other file is split."""
    for item in items:
        needs_server = "neo4j" in item.nodeid or "neo4j_server" in item.fixturenames
        item.add_marker(pytest.mark.xdist_group("neo4j" if needs_server else item.location[0]))


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """Tests never touch the user's cache, store or paid LLM."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVIGRAPH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("OPENAI_API_KEY", raising=False)
        patch.delenv("OPENAI_BASE_URL", raising=False)
        yield


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def data_dir():
    """The public data sets, for tests marked `realdata`."""
    folder = Path(os.environ.get("EVIGRAPH_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; set EVIGRAPH_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def run_cli():
    """Run a CLI in this process and check its status. With `--json`, the result has the parsed `value`."""

    def run(main, *arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        if "--json" in arguments and result.stdout:
            result.value = json.loads(result.stdout)
        return result

    return run


@pytest.fixture(scope="session")
def _real_llm_url():
    with serve_real_model() as server:
        yield server.url


@pytest.fixture
def real_llm(_real_llm_url, monkeypatch):
    """A small real chat model on loopback, set as `OPENAI_BASE_URL`. The value is a name for `--llm`."""
    monkeypatch.setenv("OPENAI_BASE_URL", _real_llm_url)
    return "smollm2"


@pytest.fixture
def scripted_llm(monkeypatch):
    """A stand-in for a paid LLM service, set as `OPENAI_BASE_URL`: see `support.llm_servers.ChatServer`."""
    with serve_script() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.fixture(scope="session")
def _browser():
    from support.browser import launch_chromium

    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def open_page(_browser):
    """Open an HTML file in Chromium. A script error, a dialog or a network request fails the test."""
    context = _browser.new_context(viewport={"width": 1280, "height": 800}, offline=True)
    faults = []

    def open_file(path):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        page.on("dialog", lambda dialog: (faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        page.goto(Path(path).resolve().as_uri())
        return page

    yield open_file
    context.close()
    assert faults == []
