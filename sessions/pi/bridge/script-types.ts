// What a .dwf.ts script is given. `pimux init --types` writes this for editors.

export interface AgentOptions {
  prompt: string;
  /** A role of the team, or any agent's name. One that nothing defines gets an agent that cannot edit. */
  role?: string;
  /** An agent that must exist. */
  agent?: string;
  /** The name in the sidebar. */
  description?: string;
  model?: string;
  skill?: string | string[];
  maxTurns?: number;
  graceTurns?: number;
  /** Paths to read first. */
  inputs?: string[];
  disableTools?: boolean;
  /** Stands instead of the role's prompt. */
  systemPrompt?: string;
  /** JSON Schema that the answer must fit. */
  schema?: object;
  /** Work in a git worktree; `pimux merge` brings the result in. */
  worktree?: boolean;
}

export interface AgentResult {
  ok: boolean;
  text: string;
  /** The JSON in the answer, if there is any. */
  structured?: unknown;
  usage?: { input: number; output: number; cost: number; turns: number };
  artifactPath?: string;
  error?: string;
  durationMs?: number;
}

export interface Review {
  outcome: "accept" | "reject" | "changes_requested";
  feedback: string;
}

export interface Reply {
  id: string;
  replyTo: string;
  from: string;
  body: string;
}

export interface Plan {
  phases: { name: string; tasks: { role: string; title: string; task: string }[] }[];
}

export interface WorkflowCtx {
  cwd: string;
  runId: string;
  goal: string;
  /** The script's own. A resume runs the script from its start, which fills them again. */
  vars: Record<string, unknown>;
  /** Aborts when the script is stopped. */
  signal: AbortSignal;
  /** Four slots, for the script's own use. */
  semaphore: { acquire(): Promise<void>; release(): void };
  /** Runs a task in a pane. A failure resolves with ok: false. */
  agent(options: AgentOptions): Promise<AgentResult>;
  /** Maps over items, at most limit at a time, keeping their order. */
  fanOut<T, R>(items: readonly T[], limit: number, fn: (item: T, index: number) => Promise<R> | R): Promise<R[]>;
  /** Takes each item through the stages. One whose stage throws becomes null. */
  pipeline<T, R = unknown>(
    items: readonly T[],
    // biome-ignore lint/suspicious/noExplicitAny: each stage has the type of the one before it
    ...stages: ((previous: any, item: T, index: number) => unknown)[]
  ): Promise<(R | null)[]>;
  review(
    taskId: string,
    role?: string,
    options?: { content?: string; artifactPath?: string; disableTools?: boolean },
  ): Promise<Review>;
  retry(taskId: string, options?: { feedback?: string }): Promise<AgentResult>;
  /** Sends a message to the lead, a member or all, and returns its id. */
  mail(to: string, body: string, options?: object): string;
  /** Waits until each message is answered or the time is up, and returns the answers that came. */
  gatherReplies(ids: string[], ms: number): Promise<Reply[]>;
  renderTemplate(name: "standard-review" | "full-implementation", vars?: Record<string, string>): Plan;
  /** Makes the content of a file the session's result. If there is no such file, the result is a note with `meta`. */
  setResult(path: string, meta?: object): void;
  phase(title: string): void;
  log(message: unknown): void;
  /** In input plus output tokens. total is null without a budget. */
  budget: { total: number | null; spent(): number; remaining(): number };
  args<T = Record<string, unknown>>(): T;
}
