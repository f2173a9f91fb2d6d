// The tools and slash commands that the server describes.

import type { ExtensionAPI, ExtensionContext, InputEventResult, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Arguments, type Schema, unwrap, wrap } from "./arguments.ts";
import { ServerError } from "./connection.ts";
import type { Link } from "./link.ts";
import { CODE_CONFIRM, type Tool, type ToolCall, type ToolResult } from "./wire.ts";

const SAID_PROMPTS = 3;

export function register(link: Link): void {
  for (const tool of link.setup.tools ?? []) link.pi.registerTool(define(link, tool));
  for (const { name, description } of link.setup.commands ?? []) {
    link.pi.registerCommand(name, {
      description,
      handler: async (args) => {
        await submit(link, `/${name} ${args}`, false);
      },
    });
  }
  if (link.setup.default_tools) restoreDefaults(link);
  if (link.setup.pinned) endRunsTogether(link.pi, new Set(link.setup.tools?.map(({ name }) => name)));
}

/**
 * Pi ends a run only if every result of a reply says so. One of ours speaks for the calls beside it, unless
 * a call has failed, which the model should see. Pi reads the results that this event shows once all are in.
 */
function endRunsTogether(pi: ExtensionAPI, ours: Set<string>): void {
  let calls: { result: { terminate?: boolean }; isError: boolean; ends: boolean }[] = [];
  pi.on("turn_start", () => {
    calls = [];
  });
  pi.on("tool_execution_end", ({ toolName, result, isError, parentToolCallId }) => {
    if (parentToolCallId) return; // made by a codemode script
    calls.push({ result, isError, ends: ours.has(toolName) && result.terminate === true });
    if (!calls.some((call) => call.ends)) return;
    for (const call of calls) call.result.terminate = !call.isError;
  });
}

/** Pi resumes a conversation with the tools that it last had, which an earlier task may have narrowed. */
function restoreDefaults({ pi, setup }: Link): void {
  // The setting is a list of names, or of +name and -name that change Pi's own; see its settings.md.
  const entries = pi.getSettings().defaultTools;
  const plain = entries?.filter((entry) => !/^[+-]/.test(entry)) ?? [];
  const names = new Set(plain.length > 0 || entries?.length === 0 ? plain : ["read", "bash", "edit", "write"]);
  for (const entry of entries ?? []) {
    if (entry.startsWith("+")) names.add(entry.slice(1));
    if (entry.startsWith("-")) names.delete(entry.slice(1));
  }
  const active = pi.getActiveTools();
  const missing = [...names, ...(setup.tools ?? []).map(({ name }) => name)].filter((name) => !active.includes(name));
  if (missing.length > 0) pi.setActiveTools([...active, ...missing]);
}

function define(link: Link, tool: Tool): ToolDefinition {
  return {
    name: tool.name,
    label: tool.name,
    description: tool.description,
    parameters: tool.parameters as ToolDefinition["parameters"],
    // A script could end a task or start teams in a loop, and would keep the messages that a result carries.
    exposure: "model-only",
    prepareArguments: (args) => wrap(tool.parameters as Schema, args),
    async execute(id, args, signal, onUpdate, ctx) {
      await link.reach(true);
      // The server must first know what the model had heard when it made this call.
      await link.sync({ at: "" });
      signal?.throwIfAborted();
      const call = { id, name: tool.name, args: unwrap(args as Arguments), said: said(link), confirmed: false };
      const abort = (): void => void link.server.call("abort", call).catch(() => {});
      signal?.addEventListener("abort", abort);
      link.listeners.set(id, (text) => onUpdate?.({ content: [{ type: "text", text }], details: {} }));
      try {
        const { text, ids, terminate } = await run(link, ctx, call);
        return { content: [{ type: "text", text }], details: { ids: ids ?? [] }, terminate };
      } finally {
        signal?.removeEventListener("abort", abort);
        link.listeners.delete(id);
      }
    },
  };
}

/** The latest prompts in a lead's conversation. */
function said({ ctx, setup }: Link): string[] {
  if (setup.pinned) return [];
  const prompts = ctx.sessionManager
    .getBranch()
    .flatMap((entry) => (entry.type === "message" && entry.message.role === "user" ? [entry.message.content] : []));
  return prompts.slice(-SAID_PROMPTS).map((content) => {
    if (typeof content === "string") return content.toWellFormed();
    return content.flatMap((block) => (block.type === "text" ? [block.text.toWellFormed()] : [])).join("\n");
  });
}

async function run(link: Link, ctx: ExtensionContext, call: ToolCall): Promise<ToolResult> {
  try {
    return await link.server.call("tool", call);
  } catch (error) {
    if (!(error instanceof ServerError) || error.code !== CODE_CONFIRM) throw error;
    if (!(await ctx.ui.confirm("pimux", error.message))) throw new Error("The user did not agree.");
    return link.server.call("tool", { ...call, confirmed: true });
  }
}

/** Shows the server what a person has submitted, before Pi acts on it. */
export async function submit(link: Link, text: string, followUp: boolean): Promise<InputEventResult> {
  try {
    await link.reach(link.setup.commands?.some(({ name }) => text.split(/\s/)[0] === `/${name}`) ?? false);
    const verdict = await link.server.call("input", { text, follow_up: followUp });
    if (verdict.notice) link.ctx.ui.notify(verdict.notice, "info");
    link.deliver(verdict.messages);
    return { action: verdict.handled ? "handled" : "continue" };
  } catch (error) {
    if (!(error instanceof ServerError)) return { action: "continue" };
    link.ctx.ui.notify(error.message, "error");
    link.ctx.ui.setEditorText(text);
    return { action: "handled" };
  }
}
