// Written by `evox install`. It only forwards events to `evox hook`.
import { execFile } from "node:child_process";

const COMMAND = ["evox", "hook", "HOST"];
const OPTIONS = { timeout: 10_000, killSignal: "SIGKILL", maxBuffer: 64 * 2 ** 20 };

// Resolve to evox's response or to undefined. Never reject, because that would block the tool call.
function runHook(payload) {
  return new Promise((resolve) => {
    const input = JSON.stringify(payload);
    const child = execFile(COMMAND[0], COMMAND.slice(1), OPTIONS, (_, output) => resolve(output));
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  })
    .then((output) => JSON.parse(output))
    .catch(() => undefined);
}
