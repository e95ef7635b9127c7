const EVENTS = [
  "before_agent_start",
  "tool_call",
  "tool_result",
  "session_compact",
  "agent_before_settle",
  "session_shutdown",
];
const SKILL_COMMAND = /^\/(?=skill-(improve|evolution)(\s|$))/;

async function forwardEvent(type, event, context) {
  const { prompt, toolName, toolCallId, input, content, structuredContent, isError } = event;
  const response = await runHook({
    ...{ type, prompt, toolName, toolCallId, input, content, structuredContent, isError },
    outcome: event.outcome,
    entries: event.entries,
    session_id: context.sessionManager?.getSessionId(),
    cwd: context.cwd,
    model: context.model?.id,
    mode: context.mode,
  });
  const { asksUser, userMessage, ...result } = response ?? {};
  if (userMessage) context.ui.notify(userMessage, "info");
  if (asksUser && context.hasUI && (await context.ui.confirm("Allow this call?", result.reason))) {
    return undefined;
  }
  return Object.keys(result).length > 0 ? result : undefined;
}

export default function (pi) {
  for (const type of EVENTS) pi.on(type, (event, context) => forwardEvent(type, event, context));
  // Pi's own command for a skill is `/skill:NAME`.
  pi.on("input", ({ text, images }) => {
    if (!SKILL_COMMAND.test(text)) return { action: "continue" };
    return { action: "transform", text: text.replace(SKILL_COMMAND, "/skill:"), images };
  });
}
