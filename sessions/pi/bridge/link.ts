// One Pi session's exchange with the server: reports go out one at a time, and each answer is
// carried out before the next report is made.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Background } from "./background.ts";
import type { Connection } from "./connection.ts";
import { identity } from "./identity.ts";
import { CUSTOM_TYPE, Ledger } from "./ledger.ts";
import { newCharges } from "./usage.ts";
import type { Action, Charge, Claim, Delivery, Progress, Report, Setup } from "./wire.ts";

const START_LIMIT_MS = 10_000;
const ALIVE_MS = 1000;

/** The parts of a report that belong to its moment. */
type Occasion = Pick<Report, "at" | "working" | "ending" | "unstarted" | "skills">;

export interface CustomMessage {
  customType: string;
  content: string;
  display: boolean;
  details: object;
}

export function toMessage({ id, kind, from, text }: Delivery): CustomMessage {
  return { customType: CUSTOM_TYPE, content: text, display: true, details: { ids: [id], kind, from } };
}

export class Link {
  readonly pi: ExtensionAPI;
  readonly ctx: ExtensionContext;
  /** Closed for a guest that has not reached a server. */
  server: Connection;
  readonly setup: Setup;
  /** Lets a guest join a server, and start one if need be. */
  reach: (start: boolean) => Promise<void> = async () => {};
  readonly listeners = new Map<string, (text: string) => void>();
  actions: Action[] = [];
  /** Gets a guest's reservations, as the server last named them. */
  onHeld: (held: Claim[]) => void = () => {};
  /** True once Pi has torn the session down, and ctx throws. */
  ended = false;
  readonly activities = new Map<string, string>();
  readonly background = new Background(() => this.news());
  dialog = "";
  prompt = "";
  briefing = "";
  fleetKeys = false;
  warm = true;
  /** True from a reply of the model until the next report. */
  answered = false;
  /** True from the start of a run until the server has been told that it settled. */
  running = false;
  private ledger = new Ledger();
  private readonly self = identity();
  private readonly newCharges: () => Charge[];
  private widget = "";
  private context = 0;
  private reports = 0;
  private toldTools = false;
  private active = 0;
  private reportedActive = 0;
  private queue: Promise<unknown> = Promise.resolve();
  private newsQueued = false;
  private startWatch: NodeJS.Timeout | undefined;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, server: Connection, setup: Setup) {
    this.pi = pi;
    this.ctx = ctx;
    this.server = server;
    this.setup = setup;
    this.newCharges = newCharges(ctx);
    this.use(server);
  }

  /** A server is told of every message that the transcript holds, so the ledger starts afresh. */
  use(server: Connection): void {
    this.server = server;
    this.ledger = new Ledger();
    server.onNotice = (method, params) => {
      if (method === "poke") void this.sync({ at: "" });
      else this.listeners.get((params as Progress).id)?.((params as Progress).text);
    };
    server.onClose = () => this.show([]);
  }

  private show(lines: string[]): void {
    if (this.ended || lines.join("\n") === this.widget) return;
    this.widget = lines.join("\n");
    this.ctx.ui.setWidget("pimux", lines.length > 0 ? lines : undefined, { placement: "belowEditor" });
  }

  /** Reports soon that something has changed. A burst makes one report. */
  news(): void {
    if (this.newsQueued) return;
    this.newsQueued = true;
    setImmediate(() => {
      this.newsQueued = false;
      void this.sync({ at: "" });
    });
  }

  /** Reports, and returns the messages that the caller is to append if this is the end of a turn. */
  sync(occasion: Occasion): Promise<Delivery[]> {
    const done = this.queue
      .then(() => this.exchange(occasion))
      .catch((error: unknown): Delivery[] => {
        // Once the connection is closed, ctx may be stale and throw.
        if (!this.server.closed) this.ctx.ui.notify(`pimux: ${String(error)}`, "error");
        return [];
      });
    this.queue = done;
    return done;
  }

  /** Notes a sign of life. A stream of them makes one report a second. */
  alive(): void {
    this.active = Date.now();
    if (this.active - this.reportedActive > ALIVE_MS) this.news();
  }

  /** Keeps what has been spent for the next report, which may be another conversation's. */
  collectCharges(): void {
    this.self.charges.push(...this.newCharges());
  }

  /** Notes that a person has said something to this Pi. */
  spoken(): void {
    this.collectCharges();
    for (const charge of this.self.charges) charge.attended = true;
    this.self.spoke = true;
    this.news();
  }

  started(): void {
    this.running = true;
    this.active = Date.now();
    clearTimeout(this.startWatch);
  }

  /** Puts messages into an idle conversation, in order. Pi's own queue, which Esc empties, is never used. */
  deliver(messages: Delivery[] | null): void {
    const fresh = this.fresh(messages);
    if (!this.idle() || fresh.length === 0) return;
    if (fresh.some((message) => message.kind === "task")) this.background.forget();
    // Nor is its "nextTurn" list, which keeps a message after a run has failed to start.
    const trigger = fresh.some((message) => message.wake) ? fresh.pop() : undefined;
    for (const message of fresh) this.pi.sendMessage(toMessage(message), { triggerTurn: false });
    if (trigger) {
      this.started();
      this.startWatch = setTimeout(() => this.checkStart(), START_LIMIT_MS).unref();
      this.pi.sendMessage(toMessage(trigger), { deliverAs: "steer", triggerTurn: true });
    } else {
      this.news();
    }
  }

  /** Pi does not settle a run that fails before it starts. */
  private checkStart(): void {
    if (this.ended) return;
    if (!this.ctx.isIdle()) this.startWatch?.refresh();
    else
      void this.sync({
        at: "settled",
        unstarted: true,
        ending: { aborted: false, error: "Pi did not start the run", text: "" },
      });
  }

  /** Extensions may register tools until a run starts, and MCP servers later still. */
  private takeTools({ at }: Occasion): string[] | undefined {
    if (this.toldTools || !this.setup.pinned || !["start", "turn", "settled"].includes(at)) return undefined;
    if (this.pi.getPendingNamespaces?.().length) return undefined; // Pi has that call from 1.10
    this.toldTools = true;
    return this.pi.getAllTools().map((tool) => tool.name);
  }

  private idle(): boolean {
    return !this.running && this.ctx.isIdle();
  }

  private fresh(messages: Delivery[] | null): Delivery[] {
    this.ledger.update(this.ctx);
    return (messages ?? []).filter((message) => !this.ledger.has(message.id));
  }

  private async exchange(occasion: Occasion): Promise<Delivery[]> {
    const { ctx } = this;
    // An extension may start a run while the report of the last one's end still waits for its turn.
    if (occasion.at === "start") this.running = true;
    if (occasion.at === "settled") {
      this.running = false;
      clearTimeout(this.startWatch);
    }
    const actions = this.actions.splice(0);
    this.reportedActive = this.active;
    if (this.server.closed) return [];
    // Pi counts the whole conversation for this, so it is not asked at every report.
    if (occasion.at && occasion.at !== "start") this.context = Math.round(ctx.getContextUsage()?.percent ?? 0);
    this.ledger.update(ctx);
    this.collectCharges();
    const { charges, spoke } = this.self;
    const told = charges.length;
    this.self.spoke = false;
    const { answered } = this;
    this.answered = false;
    const orders = await this.server.call("sync", {
      seq: ++this.reports,
      ...occasion,
      ...this.ledger.takeNews(),
      idle: this.idle(),
      running: this.running,
      usage: this.ledger.usage,
      charges: [...charges],
      spoke,
      answered,
      model: ctx.model ? `${ctx.model.provider}/${ctx.model.id}` : "",
      thinking: this.pi.getThinkingLevel(),
      signed_out: !ctx.model || !ctx.modelRegistry.hasConfiguredAuth(ctx.model),
      context: this.context,
      window: Math.floor(ctx.model?.contextWindow ?? 0),
      actions,
      active: this.active,
      activity: [...this.activities.values()].at(-1) ?? "",
      background: this.background.command,
      tools: this.takeTools(occasion),
      dialog: this.dialog,
      draft: ctx.ui.getEditorText() !== "",
    });
    charges.splice(0, told);
    this.prompt = orders.prompt ?? this.prompt;
    this.briefing = orders.briefing ?? this.briefing;
    this.fleetKeys = orders.fleet_keys;
    this.warm = orders.warm;
    this.onHeld(orders.held ?? []);
    this.show(orders.widget ?? []);
    if (orders.abort) ctx.abort();
    if (occasion.at === "turn") return this.fresh(orders.messages);
    this.deliver(orders.messages);
    return [];
  }
}
