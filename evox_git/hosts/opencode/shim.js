const SESSION_EVENTS = ["session.compacted", "session.idle"];

export const EvoxPlugin = async ({ directory }) => {
  const forwardEvent = (type, input, fields) =>
    runHook({
      type,
      cwd: directory,
      session_id: input.sessionID,
      model: input.model?.modelID,
      toolName: input.tool,
      toolCallId: input.callID,
      ...fields,
    });

  return {
    async config(config) {
      config.mcp ??= {};
      config.mcp.evox ??= { type: "local", command: [...COMMAND.slice(0, -2), "mcp"] };
    },
    async "chat.message"(input, { parts }) {
      // OpenCode marks its own notices, and the contents of attached files, as synthetic.
      const userParts = parts.filter((part) => part.type === "text" && !part.synthetic);
      const response = await forwardEvent("chat.message", input, { prompt: userParts });
      if (response?.context) userParts.at(-1).text += `\n\n${response.context}`;
    },
    async "tool.execute.before"(input, { args }) {
      const response = await forwardEvent("tool.execute.before", input, { args });
      if (response?.reason) throw new Error(response.reason);
    },
    async "tool.execute.after"(input, result) {
      // The result of an MCP tool has `content` blocks instead of `output`.
      const output = result?.output ?? result?.content;
      const fields = { args: input.args, output, exit: result?.metadata?.exit };
      const response = await forwardEvent("tool.execute.after", input, fields);
      if (!response?.context) return;
      if (typeof output === "string") result.output += `\n\n${response.context}`;
      else output?.push({ type: "text", text: response.context });
    },
    async event({ event }) {
      if (SESSION_EVENTS.includes(event.type)) await forwardEvent(event.type, event.properties);
    },
  };
};
