import { execFileSync } from "node:child_process";

const EVENTS = [
  "before_prompt_build",
  "before_tool_call",
  "after_compaction",
  "before_agent_finalize",
  "agent_end",
];
// OpenClaw imports this module once for each plugin registry, so the instances share this state.
const state = (globalThis[Symbol.for("evox.plugin")] ??= {
  isWithoutMiddleware: false,
  workspaces: new Map(),
  pendingCalls: new Map(),
});

function createPayload(type, { messages, ...event }, context) {
  const session_id = context?.sessionId ?? event.sessionId ?? context?.sessionKey;
  // Only the events of a turn, not those of a tool call, have the workspace.
  if (context?.workspaceDir) state.workspaces.set(session_id, context.workspaceDir);
  const cwd = state.workspaces.get(session_id);
  if (type === "agent_end") state.workspaces.delete(session_id);
  const payload = { model: context?.modelId, cwd, ...event, type, session_id };
  if (type === "before_tool_call" && state.isWithoutMiddleware) {
    state.pendingCalls.set(event.toolCallId, payload);
  }
  return payload;
}

// `openclaw agent exec` loads plugins, but starts neither the hook runner nor any middleware.
async function startHookRunner() {
  const { getGlobalHookRunner } = await import("openclaw/plugin-sdk/plugin-runtime");
  const { initializeGlobalHookRunner } = await import("openclaw/plugin-sdk/hook-runtime");
  if (getGlobalHookRunner()) return;
  state.isWithoutMiddleware = true;
  initializeGlobalHookRunner({ hooks: [], typedHooks: [], plugins: [] });
}

// The substitute for the middleware. It must be synchronous, and the model receives the change only
// if it is made in place. OpenClaw logs and ignores an exception.
function appendToResult({ toolCallId, message }) {
  const call = state.pendingCalls.get(toolCallId);
  if (!state.pendingCalls.delete(toolCallId)) return;
  const payload = { ...call, type: "tool_result", result: message, isError: message.isError };
  const input = JSON.stringify(payload);
  const output = execFileSync(COMMAND[0], COMMAND.slice(1), { ...OPTIONS, input });
  if (output.length > 0) message.content.push(JSON.parse(output).result.content.at(-1));
}

export default {
  id: "evox",
  name: "evox",
  description: "Recalls the team's fixes.",
  register(api) {
    const createHandler = (type) => (event, context) =>
      runHook(createPayload(type, event, context));
    for (const type of EVENTS) api.on(type, createHandler(type));
    api.registerAgentToolResultMiddleware(createHandler("tool_result"), {
      runtimes: ["openclaw", "codex"],
    });
    if (api.registrationMode === "discovery") {
      api.on("tool_result_persist", appendToResult);
      startHookRunner().catch((error) => api.logger.warn(`evox: ${error}`));
    }
  },
};
