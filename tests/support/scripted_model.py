"""A model server for real agent hosts, whose replies come from a Python callback.

It implements the streaming formats of Anthropic's Messages API (Claude Code), the Gemini API, and
OpenAI's Responses (Codex) and Chat Completions (the other hosts) APIs, so one script serves all.
"""

import itertools
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

SHELL_TOOLS = {
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "pi": ("bash", "command"),
    "gemini": ("run_shell_command", "command"),
    "openclaw": ("exec", "command"),
    "hermes": ("terminal", "command"),
    "copilot": ("bash", "command"),
    "opencode": ("bash", "command"),
}
TEXT_KEYS = ("text", "content", "output", "parts", "functionResponse", "response", "error")
CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class ShellCall:
    """A reply that runs `command` with the host's shell tool."""

    command: str


@dataclass(frozen=True)
class ToolCall:
    """A reply that calls any tool. Codex groups the tools of an MCP server under a `namespace`."""

    name: str
    arguments: dict
    namespace: str | None = None


@dataclass(frozen=True)
class ApiError:
    """A reply that is an HTTP error."""

    status: int = 400
    message: str = "The scripted model refuses."


@dataclass(frozen=True)
class ModelRequest:
    """One API request from the program `host`."""

    host: str
    body: dict

    @property
    def messages(self):
        return self.body.get("messages") or self.body.get("input") or self.body.get("contents", [])

    @property
    def text(self):
        """All text in the request, except the tool declarations."""
        return _extract_text(
            [self.body.get("system"), self.body.get("instructions"), self.messages]
        )

    @property
    def tool_results(self):
        """The text of each tool result so far, oldest first."""
        results = []
        for message in self.messages:
            if message.get("role") == "tool" or message.get("type") == "function_call_output":
                results.append(_extract_text(message))
            elif isinstance(blocks := message.get("content"), list):
                results += [
                    _extract_text(block) for block in blocks if block.get("type") == "tool_result"
                ]
            else:
                parts = message.get("parts", [])
                results += [_extract_text(part) for part in parts if "functionResponse" in part]
        return results

    @property
    def tools(self):
        """The names of the tools that the host declared."""
        declarations = self.body.get("tools", [])
        members = [
            member
            for tool in declarations
            for member in tool.get("tools") or tool.get("functionDeclarations") or [tool]
        ]
        return [tool.get("function", tool).get("name") for tool in members]


def make_script(*replies):
    """Return a script that returns `replies` in order, then repeats the last."""
    remaining = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda request: next(remaining)


class ScriptedModel(ThreadingHTTPServer):
    """A context manager that serves on `listener`. `script(request)` returns text or a reply."""

    def __init__(self, listener):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.url = "http://{}:{}".format(*listener.getsockname())
        # The program that sends Chat Completions requests, which do not identify their sender.
        self.chat_host = "pi"
        self.script = make_script("Done.")
        self.requests = []
        self.errors = []
        self.reply_numbers = itertools.count(1)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        if self.errors:
            raise self.errors[0]

    def get_reply(self, request):
        self.requests.append(request)
        try:
            reply = self.script(request)
        except Exception as error:  # `__exit__` raises it in the test's thread.
            self.errors.append(error)
            return ApiError(message=repr(error))
        if isinstance(reply, ShellCall):
            name, argument = SHELL_TOOLS[request.host]
            required = {"description": "Run it."} if request.host in ("copilot", "opencode") else {}
            return ToolCall(name, {argument: reply.command, **required})
        return reply


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        # The Gemini API's paths have the form `/v1beta/models/MODEL:METHOD`.
        endpoint = urlsplit(self.path).path.rpartition(":")[2]
        if endpoint not in ENDPOINTS:
            return self.send_error(404)
        host, generate_events = ENDPOINTS[endpoint]
        request = ModelRequest(host or self.server.chat_host, json.loads(data))
        reply = self.server.get_reply(request)
        if isinstance(reply, ApiError):
            error = {"type": "invalid_request_error", "message": reply.message}
            body = json.dumps({"type": "error", "error": error})
            return self._send_body(reply.status, "application/json", body)
        token_counts = [
            len(text) // CHARACTERS_PER_TOKEN + 1 for text in (request.text, str(reply))
        ]
        events = generate_events(reply, next(self.server.reply_numbers), *token_counts)
        return self._send_body(200, "text/event-stream", "".join(map(_format_event, events)))

    def _send_body(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _extract_text(value):
    if isinstance(value, dict):
        value = [value.get(key) for key in TEXT_KEYS]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_extract_text, value)))
    return value or ""


def _format_event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _generate_messages_events(reply, number, input_tokens, output_tokens):
    if isinstance(reply, ToolCall):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    usage = {"input_tokens": input_tokens, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock"}
    stop = {"stop_reason": "tool_use" if isinstance(reply, ToolCall) else "end_turn"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": output_tokens}}
    yield {"type": "message_stop"}


def _generate_responses_events(reply, number, input_tokens, output_tokens):
    if isinstance(reply, ToolCall):
        item = {"type": "function_call", "call_id": f"call_{number}", "name": reply.name}
        item |= {"arguments": json.dumps(reply.arguments), "namespace": reply.namespace}
    else:
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant"}
        item |= {"content": [{"type": "output_text", "text": reply}]}
    usage = {"input_tokens": input_tokens, "output_tokens": output_tokens}
    usage["total_tokens"] = input_tokens + output_tokens
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}}


def _generate_chat_events(reply, number, input_tokens, output_tokens):
    if isinstance(reply, ToolCall):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, reason = {"content": reply}, "stop"
    usage = {"prompt_tokens": input_tokens, "completion_tokens": output_tokens}
    end = {"index": 0, "delta": {}, "finish_reason": reason}
    yield {"id": f"c{number}", "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield {"id": f"c{number}", "choices": [end], "usage": usage}
    yield "[DONE]"


def _generate_gemini_events(reply, number, input_tokens, output_tokens):
    if isinstance(reply, ToolCall):
        part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
    else:
        part = {"text": reply}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": input_tokens, "candidatesTokenCount": output_tokens}
    yield {"candidates": [candidate], "usageMetadata": usage}


# The program that calls each endpoint, if there is only one, and the endpoint's event generator.
ENDPOINTS = {
    "/v1/messages": ("claude", _generate_messages_events),
    "/v1/responses": ("codex", _generate_responses_events),
    "/v1/chat/completions": (None, _generate_chat_events),
    "streamGenerateContent": ("gemini", _generate_gemini_events),
}
