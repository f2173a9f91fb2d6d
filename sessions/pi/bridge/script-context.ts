// The ctx of a script: a thin client of the server, which does the work and keeps the record.

import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { inspect } from "node:util";
import type { AgentOptions, AgentResult, Plan, Review, WorkflowCtx } from "./script-types.ts";
import type { Methods, ScriptCall, ScriptSetup, AgentOptions as WireOptions } from "./wire.ts";

type Method = Extract<keyof Methods, `script.${string}`>;

/** Calls the server in the script's name. */
export type Call = <M extends Method>(method: M, params: Omit<ScriptCall, "token">) => Promise<Methods[M]["result"]>;

export interface Run {
  ctx: WorkflowCtx;
  /** Waits for what the script has sent, and returns its result. */
  finish(): Promise<string>;
}

const SLOTS = 4;
/** Lines of the log beyond this many stay in the pane, so a loop cannot flood the journal. */
const MAX_NOTES = 2000;
const MAX_MAIL = 1000;
const OUTCOMES: Record<string, Review["outcome"]> = {
  SHIP: "accept",
  MAJOR_RETHINK: "reject",
  NEEDS_WORK: "changes_requested",
};
const KNOWN =
  "prompt role agent description model skill maxTurns graceTurns inputs disableTools systemPrompt schema worktree review".split(
    " ",
  );

export function createRun(setup: ScriptSetup, call: Call, signal: AbortSignal): Run {
  const made = new Map<string, number>();
  const mails: Promise<string>[] = [];
  let sent: Promise<unknown> = Promise.resolve();
  let [spent, notes, phase] = [0, 0, ""];
  let result: { path: string; meta?: object } | undefined;

  // Notes and mail return at once, and reach the server in order.
  const send: Call = (method, params) => {
    const done = sent.then(() => call(method, params));
    sent = done;
    return done;
  };
  const note = (text: string, isPhase: boolean): void => {
    console.log(isPhase ? `\n== ${text}` : text);
    if (notes++ < MAX_NOTES) void send("script.note", { text: text.slice(0, 2000), phase: isPhase });
  };

  const agent = async (options: AgentOptions & { review?: boolean }): Promise<AgentResult & { verdict?: string }> => {
    const given = { ...options, skill: options.skill ? [options.skill].flat() : undefined } as Record<string, unknown>;
    const asked = Object.fromEntries(KNOWN.map((key) => [key, given[key]])) as unknown as WireOptions;
    const key = JSON.stringify(asked);
    const nth = made.get(key) ?? 0;
    made.set(key, nth + 1);
    await sent;
    const answer = await call("script.agent", { agent: asked, nth });
    signal.throwIfAborted();
    spent += (answer.usage?.input ?? 0) + (answer.usage?.output ?? 0);
    console.log(
      `${answer.ok ? "✓" : "✗"} ${options.description ?? options.agent ?? options.role ?? "agent"} ${answer.error ?? ""}`,
    );
    return answer;
  };

  const ctx: WorkflowCtx = {
    cwd: setup.dir,
    runId: setup.run_id,
    goal: setup.goal,
    vars: {},
    signal,
    semaphore: semaphore(SLOTS),
    agent,
    fanOut,
    pipeline: <T, R>(items: readonly T[], ...stages: ((previous: never, item: T, index: number) => unknown)[]) =>
      fanOut(items, items.length, async (item, index) => {
        try {
          let value: unknown = item;
          for (const stage of stages) value = await stage(value as never, item, index);
          return value as R;
        } catch (error) {
          note(`item ${index} of a pipeline failed: ${String(error)}`, false);
          return null;
        }
      }),
    review: async (taskId, role = "reviewer", { content, artifactPath, disableTools = true } = {}) => {
      const prompt = `Review the work of ${taskId}.\n\n${content ?? ""}`;
      const inputs = artifactPath ? [artifactPath] : undefined;
      const options = { prompt, role, inputs, disableTools: disableTools && !artifactPath, review: true };
      let answer = await agent(options);
      if (answer.ok && !answer.verdict) answer = await agent(options);
      return { outcome: OUTCOMES[answer.verdict ?? ""] ?? "changes_requested", feedback: answer.error ?? answer.text };
    },
    retry: (taskId, { feedback = "" } = {}) =>
      agent({ role: "executor", prompt: `Do the work of ${taskId} again.\n\n${feedback}` }),
    mail: (to, body) => {
      if (mails.length >= MAX_MAIL) throw new Error(`a script sends at most ${MAX_MAIL} messages`);
      return `mail-${mails.push(send("script.mail", { to, text: body, nth: mails.length }))}`;
    },
    gatherReplies: async (handles, ms) => {
      const ids = await Promise.all(handles.map((handle) => mails[Number(handle.slice("mail-".length)) - 1] ?? handle));
      const replies = await call("script.replies", { ids, millis: Math.round(ms) });
      return replies.map((reply) => ({ ...reply, replyTo: handles[ids.indexOf(reply.replyTo)] ?? reply.replyTo }));
    },
    renderTemplate: (name, vars = {}) => template(name, vars.goal ?? setup.goal),
    setResult: (path, meta) => {
      result = { path: resolve(setup.dir, path), meta };
    },
    phase: (title) => {
      if (title !== phase) note(title, true);
      phase = title;
    },
    log: (message) => note(typeof message === "string" ? message : inspect(message), false),
    budget: {
      total: setup.tokens || null,
      spent: () => spent,
      remaining: () => (setup.tokens ? Math.max(0, setup.tokens - spent) : Number.POSITIVE_INFINITY),
    },
    args: <T>() => (setup.args ?? {}) as T,
  };
  return { ctx, finish: () => sent.then(() => (result ? readResult(result.path, result.meta) : "")) };
}

/** As in pi-crew, a file that was never written gives a note: the work that the script paid for is done. */
function readResult(path: string, meta?: object): string {
  if (existsSync(path) && statSync(path).isFile()) return readFileSync(path, "utf8");
  const note = `The script named ${path} as its result, and did not write that file.`;
  return meta ? `${note}\n\n${inspect(meta, { depth: 8, maxArrayLength: null, maxStringLength: null })}` : note;
}

async function fanOut<T, R>(
  items: readonly T[],
  limit: number,
  fn: (item: T, index: number) => Promise<R> | R,
): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await fn(item, index);
  };
  await Promise.all(Array.from({ length: Math.min(items.length, Math.max(1, limit || 1)) }, work));
  return results;
}

function semaphore(slots: number): WorkflowCtx["semaphore"] {
  const waiting: (() => void)[] = [];
  let free = slots;
  return {
    acquire: () => new Promise((granted) => (free-- > 0 ? granted() : waiting.push(granted))),
    release: () => {
      free++;
      waiting.shift()?.();
    },
  };
}

function template(name: string, goal: string): Plan {
  const task = (role: string, title: string): Plan["phases"][0]["tasks"][0] => ({
    role,
    title,
    task: `${title}: ${goal}`,
  });
  const explore = { name: "explore", tasks: [task("explorer", "Map the code that this concerns")] };
  const review = {
    name: "review",
    tasks: [task("reviewer", "Review for defects"), task("security-reviewer", "Review for security")],
  };
  const verify = { name: "verify", tasks: [task("verifier", "Run the checks and confirm the findings")] };
  if (name === "standard-review") return { phases: [explore, review, verify] };
  if (name !== "full-implementation")
    throw new Error(`there is no template "${name}"; use standard-review or full-implementation`);
  const build = { name: "build", tasks: [task("executor", "Implement"), task("test-engineer", "Write the tests")] };
  return { phases: [explore, { name: "plan", tasks: [task("planner", "Plan the change")] }, build, review, verify] };
}
