"""Fake agent hosts, which send each real host's payloads and parse responses as it does."""

import itertools
import json
from typing import NamedTuple

from evox_git.journal import event_log


class HookOutput(NamedTuple):
    """The text that reaches the model, and whether the pending call or stop was blocked."""

    text: str = ""
    blocked: bool = False


NO_OUTPUT = HookOutput()


class FakeHost:
    """The base of the fake hosts.

    Subclasses define `submit_prompt`, `start_command`, `finish_command` and `stop_turn`, which each
    send one event and return a `HookOutput`.
    """

    name = ""

    def __init__(self, user, conversation="one"):
        self.user = user
        self.conversation = conversation
        self._call_numbers = itertools.count(1)

    def create_call_id(self):
        return f"call_{next(self._call_numbers)}"

    def send_payload(self, payload):
        """Run the hook with `payload`, and return its JSON response or {}."""
        result = self.user.run("hook", self.name, stdin=json.dumps(payload))
        assert result.exit_code == 0
        assert result.stderr == ""
        return result.data if result.stdout else {}

    def run_command(self, command, output="", exit_code=0):
        """Start `command`, and unless it is blocked, finish it with `output` and `exit_code`."""
        start_output = self.start_command(command)
        if start_output.blocked:
            return start_output
        finish_output = self.finish_command(command, output, exit_code)
        return HookOutput(start_output.text + finish_output.text)


class ClaudeCode(FakeHost):
    name = "claude-code"

    def send_event(self, hook_name, **fields):
        payload = {"session_id": self.conversation, "hook_event_name": hook_name, **fields}
        response = self.send_payload(payload)
        if response.get("decision") == "block":
            return HookOutput(response["reason"], blocked=True)
        output = response.get("hookSpecificOutput", {"hookEventName": hook_name})
        assert output["hookEventName"] == hook_name
        if output.get("permissionDecision") == "deny":
            return HookOutput(output["permissionDecisionReason"], blocked=True)
        return HookOutput(output.get("additionalContext", ""))

    def send_tool_event(self, hook_name, tool, arguments, **fields):
        fields.setdefault("tool_use_id", self.create_call_id())
        return self.send_event(hook_name, tool_name=tool, tool_input=arguments, **fields)

    def submit_prompt(self, prompt):
        return self.send_event("UserPromptSubmit", prompt=prompt)

    def start_command(self, command):
        return self.send_tool_event("PreToolUse", "Bash", {"command": command})

    def finish_command(self, command, output="", exit_code=0, **fields):
        if exit_code:
            hook_name = "PostToolUseFailure"
            fields["error"] = f"Exit code {exit_code}\n{output}"
        else:
            hook_name = "PostToolUse"
            fields["tool_response"] = {"stdout": output, "stderr": ""}
        return self.send_tool_event(hook_name, "Bash", {"command": command}, **fields)

    def finish_tool(self, tool, arguments):
        """Report a successful call of `tool` that has no output."""
        return self.send_tool_event("PostToolUse", tool, arguments, tool_response={})

    def stop_turn(self):
        return self.send_event("Stop", stop_hook_active=False)


class Codex(ClaudeCode):
    name = "codex"

    def finish_command(self, command, output="", exit_code=0):
        call_id = self.create_call_id()
        item = {"type": "CommandExecution", "id": call_id, "exit_code": exit_code}
        record = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
        transcript_path = self.user.cwd / "rollout.jsonl"
        transcript_path.write_text(json.dumps(record) + "\n", encoding="utf-8")
        return self.send_tool_event(
            "PostToolUse",
            "Bash",
            {"command": command},
            tool_use_id=call_id,
            tool_response=output,
            transcript_path=str(transcript_path),
        )


class Gemini(FakeHost):
    name = "gemini"

    def send_event(self, hook_name, **fields):
        common_fields = {"session_id": self.conversation, "timestamp": self.create_call_id()}
        response = self.send_payload({**common_fields, "hook_event_name": hook_name, **fields})
        if response.get("decision") == "deny":
            return HookOutput(response["reason"], blocked=True)
        if hook_name == "BeforeTool":
            assert not response, "Gemini CLI accepts no context before a tool runs"
        return HookOutput(response.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def send_shell_report(self, command, report):
        """Send the result of `command` as the shell tool's text `report`."""
        return self._send_shell_event("AfterTool", command, tool_response={"llmContent": report})

    def submit_prompt(self, prompt):
        return self.send_event("BeforeAgent", prompt=prompt)

    def start_command(self, command):
        return self._send_shell_event("BeforeTool", command)

    def finish_command(self, command, output="", exit_code=0):
        status_line = f"\nExit Code: {exit_code}" if exit_code else ""
        report = f"Output: {output or '(empty)'}{status_line}\nProcess Group PGID: 4242"
        return self.send_shell_report(command, report)

    def stop_turn(self):
        return self.send_event("AfterAgent", prompt="The task.", stop_hook_active=False)

    def _send_shell_event(self, hook_name, command, **fields):
        call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        return self.send_event(hook_name, **call, **fields)


class Cursor(FakeHost):
    name = "cursor"

    def send_event(self, hook_name, **fields):
        common_fields = {"conversation_id": self.conversation, "cursor_version": "2.0"}
        response = self.send_payload({**common_fields, "hook_event_name": hook_name, **fields})
        if response.get("permission") == "deny":
            return HookOutput(response["user_message"], blocked=True)
        if "followup_message" in response:
            return HookOutput(response["followup_message"], blocked=True)
        return HookOutput(response.get("additional_context", ""))

    def submit_prompt(self, prompt):
        return self.send_event("beforeSubmitPrompt", prompt=prompt)

    def start_command(self, command):
        return self._send_shell_event("preToolUse", command)

    def finish_command(self, command, output="", exit_code=0):
        if exit_code:
            message = output or f"Command failed with exit code {exit_code}"
            return self._send_shell_event("postToolUseFailure", command, error_message=message)
        tool_output = json.dumps({"output": output})
        return self._send_shell_event("postToolUse", command, tool_output=tool_output)

    def stop_turn(self):
        return self.send_event("stop", status="completed", loop_count=0)

    def _send_shell_event(self, hook_name, command, **fields):
        call = {"tool_name": "Shell", "tool_input": {"command": command}}
        return self.send_event(hook_name, **call, tool_use_id=self.create_call_id(), **fields)


class PluginHost(FakeHost):
    """A host whose events are forwarded by a JavaScript shim."""

    def call_handler(self, hook_name, **fields):
        """Return the value of the shim's `hook_name` handler, or {}."""
        return self.send_payload({"type": hook_name, "session_id": self.conversation, **fields})

    def call_tool_handler(self, hook_name, tool, **fields):
        call_id = self.create_call_id()
        return self.call_handler(hook_name, toolName=tool, toolCallId=call_id, **fields)


class Pi(PluginHost):
    name = "pi"

    def submit_prompt(self, prompt):
        response = self.call_handler("before_agent_start", prompt=prompt)
        return HookOutput(response["message"]["content"]) if response else NO_OUTPUT

    def start_command(self, command):
        response = self.call_tool_handler("tool_call", "bash", input={"command": command})
        return HookOutput(response["reason"], response["block"]) if response else NO_OUTPUT

    def finish_command(self, command, output="", exit_code=0):
        content = [{"type": "text", "text": output}]
        details = {"output": output, "exit_code": exit_code}
        response = self.call_tool_handler(
            "tool_result",
            "bash",
            input={"command": command},
            content=content,
            structuredContent=details,
            isError=bool(exit_code),
        )
        if not response:
            return NO_OUTPUT
        assert response["content"][:-1] == content
        assert response["structuredContent"] == details
        return HookOutput(response["content"][-1]["text"])

    def stop_turn(self):
        response = self.call_handler("agent_before_settle", outcome="completed", entries=[])
        if not response:
            return NO_OUTPUT
        return HookOutput(response["entries"][-1]["content"], response["continue"])


class OpenClaw(PluginHost):
    name = "openclaw"

    def submit_prompt(self, prompt):
        response = self.call_handler("before_prompt_build", prompt=prompt)
        return HookOutput(response.get("prependContext", ""))

    def start_command(self, command):
        response = self.call_tool_handler("before_tool_call", "exec", params={"command": command})
        return HookOutput(response["blockReason"], response["block"]) if response else NO_OUTPUT

    def finish_command(self, command, output="", exit_code=0):
        text = output or "(no output)"
        if exit_code:
            text += f"\n\n(Command exited with code {exit_code})"
        result = {"content": [{"type": "text", "text": text}], "details": {"exitCode": exit_code}}
        response = self.call_tool_handler(
            "tool_result", "exec", args={"command": command}, result=result
        )
        if not response:
            return NO_OUTPUT
        assert response["result"]["details"] == result["details"]
        return HookOutput(response["result"]["content"][1]["text"])

    def stop_turn(self):
        response = self.call_handler("before_agent_finalize", stopHookActive=False)
        if not response:
            return NO_OUTPUT
        return HookOutput(response["reason"], blocked=response["action"] == "revise")


class Hermes(FakeHost):
    name = "hermes"

    def send_event(self, hook_name, command=None, **extra):
        payload = {"hook_event_name": hook_name, "session_id": self.conversation, "extra": extra}
        if command:
            payload |= {"tool_name": "terminal", "tool_input": {"command": command}}
        response = self.send_payload(payload)
        if response.get("decision") == "block":
            return HookOutput(response["reason"], blocked=True)
        return HookOutput(response.get("context", ""))

    def submit_prompt(self, prompt):
        return self.send_event("pre_llm_call", user_message=prompt)

    def start_command(self, command):
        return self.send_event("pre_tool_call", command, tool_call_id=self.create_call_id())

    def finish_command(self, command, output="", exit_code=0):
        result = json.dumps({"output": output, "exit_code": exit_code, "error": None})
        extra = {"tool_call_id": self.create_call_id(), "status": "ok", "result": result}
        return self.send_event("transform_tool_result", command, **extra)

    def stop_turn(self):
        return self.send_event("pre_verify", attempt=0)


class Copilot(FakeHost):
    name = "copilot"

    def send_event(self, hook_name, **fields):
        common_fields = {"session_id": self.conversation, "timestamp": self.create_call_id()}
        response = self.send_payload({**common_fields, "hook_event_name": hook_name, **fields})
        if reason := response.get("reason") or response.get("permissionDecisionReason"):
            return HookOutput(reason, blocked=True)
        return HookOutput(response.get("additionalContext", ""))

    def submit_prompt(self, prompt):
        return self.send_event("UserPromptSubmit", prompt=prompt)

    def start_command(self, command):
        return self.send_event("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def finish_command(self, command, output="", exit_code=0):
        text = f"{output}\n<shellId: 0 completed with exit code {exit_code}>"
        result = {"result_type": "success", "text_result_for_llm": text}
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.send_event("PostToolUse", **call, tool_result=result)

    def stop_turn(self):
        return self.send_event("Stop", stop_hook_active=False)


class OpenCode(PluginHost):
    name = "opencode"

    def submit_prompt(self, prompt):
        response = self.call_handler("chat.message", prompt=[{"type": "text", "text": prompt}])
        return HookOutput(response.get("context", ""))

    def start_command(self, command):
        response = self.call_tool_handler("tool.execute.before", "bash", args={"command": command})
        return HookOutput(response["reason"], blocked=True) if response else NO_OUTPUT

    def finish_command(self, command, output="", exit_code=0):
        fields = {"args": {"command": command}, "output": output or "(no output)"}
        response = self.call_tool_handler("tool.execute.after", "bash", **fields, exit=exit_code)
        return HookOutput(response.get("context", ""))

    def stop_turn(self):
        assert not self.call_handler("session.idle"), "OpenCode accepts no text after a turn"
        return NO_OUTPUT


# The hosts whose turn a hook can extend, which are all but `OpenCode`.
FAKE_HOSTS = (ClaudeCode, Codex, Gemini, Cursor, Pi, OpenClaw, Hermes, Copilot)


def read_journal(*kinds):
    """Return the journal events of `kinds`, or all events if none is given."""
    return list(event_log.read_events(*kinds))
