"""A model server on loopback that follows a script and keeps the requests."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def chat_completions(call, number, tokens, text):
    delta = {"role": "assistant", "content": text}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        calls = [{"index": 0, "id": f"c{number}", "type": "function", "function": function}]
        delta = {"role": "assistant", "tool_calls": calls}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    return [{"choices": [{"index": 0, "delta": delta}]}, {"choices": [end], "usage": usage}]


def messages(call, number, tokens, text):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if call:
        block = {"type": "tool_use", "id": f"c{number}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "model": "fake"}
    message |= {"content": [], "usage": {"input_tokens": tokens, "output_tokens": 1}}
    end = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, "usage": {"output_tokens": 1}},
        {"type": "message_stop"},
    ]


def responses(call, number, tokens, text):
    item = {"type": "message", "role": "assistant", "id": f"m{number}"}
    item["content"] = [{"type": "output_text", "text": text}]
    if call:
        namespace, _, name = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": f"c{number}", "name": name}
        item |= {"arguments": json.dumps(call[1])} | ({"namespace": namespace} if namespace else {})
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}},
    ]


def generate_content(call, _number, tokens, text):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": text}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class FakeModel(ThreadingHTTPServer):
    def __init__(self, protocol):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.protocol, self.url = protocol, f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.answered, self.tokens = [], [], 0, 10
        self.times = []  # of every step
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, request):
        """A request without tools asks for a title or the like, and is no step."""
        call = None
        if request.get("tools"):
            self.times.append(time.perf_counter())
            self.requests.append(json.dumps(request, ensure_ascii=False))
            call = self.script.pop(0) if self.script else None
        self.answered += 1
        if isinstance(call, str):
            return self.protocol(None, self.answered, 10, call)
        return self.protocol(call, self.answered, self.tokens if call else 10, "done")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        events = self.server.answer(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        body = "".join(map(server_sent, events))
        body += "data: [DONE]\n\n" * (self.server.protocol is chat_completions)
        is_plain = ":generateContent" in self.path
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if is_plain else "text/event-stream")
        content = (json.dumps(events[0]) if is_plain else body).encode()
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
