// Pi's events, turned into reports.

import { isAbsolute, relative } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { LastReply } from "./ending.ts";
import { CUSTOM_TYPE } from "./ledger.ts";
import { type Link, toMessage } from "./link.ts";
import { submit } from "./tools.ts";
import type { Action } from "./wire.ts";

const COMPACTING = "compacting";

/** current gives the link, or nothing while the session has not started or is being torn down. */
export function forward(pi: ExtensionAPI, current: () => Link | undefined): void {
  forwardRuns(pi, current);
  forwardPresence(pi, current);

  pi.on("input", async (event) => {
    const link = current();
    if (!link || event.source === "extension") return undefined;
    const followUp = event.streamingBehavior === "followUp";
    const result = event.source === "interactive" ? await submit(link, event.text, followUp) : undefined;
    if (result?.action !== "handled") link.spoken();
    return result;
  });

  pi.on("tool_call", async (event) => {
    const link = current();
    const action = toAction(event.toolName, event.input);
    if (!link || !action) return undefined;
    await link.reach(false);
    // The server must first know what the model had heard when it made this call.
    await link.sync({ at: "" });
    try {
      const { block } = await link.server.call("guard", action);
      return block ? { block: true, reason: block } : undefined;
    } catch (error) {
      if (link.server.closed && !link.setup.pinned) return undefined; // no reservation is in force without a server
      throw error;
    }
  });

  const refuse = (): { cancel: boolean } | undefined => {
    const link = current();
    if (!link?.setup.pinned) return undefined;
    link.ctx.ui.notify(link.setup.pinned, "warning");
    return { cancel: true };
  };
  pi.on("session_before_switch", refuse);
  pi.on("session_before_fork", refuse);
  pi.on("cache_warming_decision", async () => {
    await current()?.sync({ at: "" });
    return current()?.warm === false ? { action: "stop" } : undefined;
  });
}

function forwardRuns(pi: ExtensionAPI, current: () => Link | undefined): void {
  const last = new LastReply(pi, current);
  let keyAfterError = false;

  pi.on("session_start", (_event, { ui }) => {
    ui.onTerminalInput(() => {
      keyAfterError = last.failed;
      return undefined;
    });
  });
  pi.on("before_agent_start", ({ systemPromptOptions: options }) => {
    const link = current();
    if (!link) return;
    if (link.setup.replace) options.customPrompt = link.prompt;
    else if (link.prompt) options.sections.team = link.prompt;
    const allowed = link.setup.skills;
    if (allowed) options.skills = options.skills.filter((skill) => allowed.includes(skill.name));
  });
  pi.on("agent_start", async () => {
    const link = current();
    link?.started();
    await link?.sync({ at: "start" }); // the answer may refuse the run
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") keyAfterError = false;
    current()?.news();
  });
  pi.on("turn_end", async (event) => {
    if (event.outcome !== "completed") return undefined;
    const messages = (await current()?.sync({ at: "turn", working: event.toolResults.length > 0 })) ?? [];
    if (messages.length === 0) return undefined;
    current()?.news();
    return {
      entries: [...event.entries, ...messages.map((m) => ({ type: "custom_message" as const, ...toMessage(m) }))],
      continue: event.continue || messages.some((message) => message.wake),
    };
  });
  pi.on("turn_start", () => current()?.news());
  pi.on("agent_settled", (event, ctx) => {
    // Esc in the pause before a retry is no abort to Pi. It has by then edited the failed reply out.
    const aborted = event.aborted || (keyAfterError && ctx.sessionManager.getLeafEntry()?.type === "context_edit");
    keyAfterError = false;
    current()?.activities.clear();
    void current()?.sync({ at: "settled", ending: { ...last.take(), aborted } });
  });
}

function forwardPresence(pi: ExtensionAPI, current: () => Link | undefined): void {
  const set = (key: string, activity?: string): void => {
    if (activity) current()?.activities.set(key, activity);
    else current()?.activities.delete(key);
    current()?.news();
  };
  const underWay = new Map<string, Action | undefined>();
  const alive = (): void => current()?.alive();
  pi.on("message_update", alive);
  // A command's output is no sign of life: a loop that waits for another member prints too.
  pi.on("tool_execution_start", (event, ctx) => {
    alive();
    // An MCP call may start its server again.
    if (!event.toolName.startsWith("mcp__")) current()?.background.callStarted(event.toolCallId);
    underWay.set(event.toolCallId, toAction(event.toolName, event.args));
    set(event.toolCallId, describe(event.toolName, event.args, ctx.cwd));
  });
  pi.on("tool_execution_end", (event) => {
    alive();
    current()?.background.callEnded(event.toolCallId);
    const action = underWay.get(event.toolCallId);
    underWay.delete(event.toolCallId);
    if (action) current()?.actions.push({ ...action, failed: event.isError });
    set(event.toolCallId);
  });
  pi.on("model_select", () => current()?.news());
  pi.on("thinking_level_select", () => current()?.news());

  // Messages wait during a compaction, and Pi is idle again only some time after its last event.
  const afterSummary = (): void => {
    const link = current();
    if (!link) return;
    if (link.running || link.ctx.isIdle()) set(COMPACTING);
    else setTimeout(afterSummary, 20).unref();
  };
  pi.on("session_before_compact", () => set(COMPACTING, COMPACTING));
  pi.on("session_compact", async () => {
    await current()?.sync({ at: "compacted" });
    afterSummary();
  });
  pi.on("session_compact_failed", afterSummary);
  pi.on("session_before_tree", () => void setTimeout(afterSummary, 20).unref());

  const showDialog = (title: string): void => {
    const link = current();
    if (link) link.dialog = title;
    alive();
    link?.news();
  };
  pi.on("ui_prompt_start", (event) => showDialog(event.title || "a dialog"));
  pi.on("ui_prompt_end", () => showDialog(""));
}

/** Keeps the lead's teams in front of it once a compaction has summarised how they began. */
export function brief(link: Link): void {
  link.pi.on("context", ({ messages }) => {
    const at = messages.findIndex((message) => message.role === "compactionSummary");
    const summary = messages[at];
    if (!summary || !link.briefing) return undefined;
    const note = { role: "custom" as const, customType: CUSTOM_TYPE, content: link.briefing, display: false };
    return {
      messages: [...messages.slice(0, at + 1), { ...note, timestamp: summary.timestamp }, ...messages.slice(at + 1)],
    };
  });
}

function toAction(tool: string, args: object | undefined): Action | undefined {
  const { path, command } = (args ?? {}) as Record<string, unknown>;
  if (tool === "bash" && typeof command === "string") return { command: command.slice(0, 4000) };
  if ((tool === "edit" || tool === "write") && typeof path === "string") return { path };
  return undefined;
}

function describe(tool: string, args: Record<string, unknown> | undefined, cwd: string): string {
  const subject = [args?.command, args?.pattern, args?.path].find((value) => typeof value === "string") ?? "";
  const inside = subject === args?.path && isAbsolute(subject) && subject.startsWith(`${cwd}/`);
  return `${tool} ${(inside ? relative(cwd, subject) : subject).slice(0, 200)}`.replace(/\s+/g, " ").trim();
}
