"""The web app on a free port of 127.0.0.1, in this process, and a plain client for it."""

import json
import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from chunk_kg import AskConfig
from chunk_kg.server.serving import address_of, listen, open_server


class Client:
    def __init__(self, url):
        self.url = url

    def send(self, method, path, body=None, headers=None):
        with closing(HTTPConnection(urlsplit(self.url).netloc)) as connection:
            connection.request(method, path, body, {"Content-Type": "application/json"} | (headers or {}))
            response = connection.getresponse()
            content = response.read()
        is_json = response.headers.get_content_type() == "application/json"
        value = json.loads(content) if is_json else content
        return SimpleNamespace(status=response.status, headers=response.headers, value=value)

    def get(self, route, status=200, **parameters):
        return _checked(self.send("GET", f"/api/{route}?{urlencode(parameters)}"), status)

    def post(self, route, status=200, **body):
        return _checked(self.send("POST", f"/api/{route}", json.dumps(body)), status)

    def wait_until(self, holds):
        """The first status of which `holds` is true."""
        while not holds(status := self.get("status")):
            assert (status["ingestion"] or {}).get("state") != "stopped", status
            time.sleep(0.2)
        return status


def _checked(response, status):
    assert response.status == status, response.value
    return response.value


@contextmanager
def serving(graph, docs=None, llm=None):
    """It begins once the models are loaded, since the test's own thread may use them too."""
    with (
        listen(0) as listener,
        open_server(docs, graph.store.location, graph.group, llm, None, AskConfig()) as server,
    ):
        client = Client(address_of(listener))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            client.wait_until(lambda status: not status["loading_models"])
            yield client
        finally:
            server.should_exit = True
            thread.join()
