"""OpenAI-compatible servers on loopback."""

import json
import secrets
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MOST_NEW_TOKENS = 48


def completion(content, finish_reason="stop", **message):
    """A raw reply, for one that is more than its text."""
    message |= {"role": "assistant", "content": content}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return 200, json.dumps({"object": "chat.completion", "choices": [choice]})


class ChatServer(ThreadingHTTPServer):
    """Answers each request with `respond(request)`: the reply's text, or a raw `(status, body)`."""

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.requests = []
        # Ports recur and replies are cached by address, so each server gets a path of its own.
        self.url = f"http://127.0.0.1:{self.server_port}/{secrets.token_hex(4)}/v1"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        reply = self.server.respond(request)
        if isinstance(reply, str):
            reply = completion(reply)
        status, body = reply
        with suppress(ConnectionError):  # A client that timed out has left.
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "10")
            self.end_headers()
            self.wfile.write(body.encode())

    def do_GET(self):
        self.send_error(404)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def serve_script(respond=lambda request: ""):
    with ChatServer(respond) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def serve_real_model():
    from evigraph_common.encoders import choose_device, fast_dtype, load_transformer

    device = choose_device("cpu")
    tokenizer, model = load_transformer(REAL_MODEL, "AutoModelForCausalLM", device, fast_dtype(device))

    def respond(request):
        inputs = tokenizer.apply_chat_template(
            request["messages"], add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        most = min(request["max_tokens"], MOST_NEW_TOKENS)
        tokens = model.generate(**inputs, max_new_tokens=most, do_sample=False)
        return tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    return serve_script(respond)
