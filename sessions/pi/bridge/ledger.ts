// What the transcript holds. A receipt comes from here and not from an event, because Pi tells
// extensions of a message before it writes it.

import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Usage } from "./wire.ts";

export const CUSTOM_TYPE = "pimux";

interface PiUsage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  cost?: { total: number };
}

export class Ledger {
  readonly usage: Usage = { tokens: 0, cost: 0 };
  private readonly ids = new Set<string>();
  private unreported: string[] = [];
  private typed = false;
  private count = 0;

  /** Reads the entries added since the last call. */
  update(ctx: ExtensionContext): void {
    const entries = ctx.sessionManager.getEntries();
    for (const entry of entries.slice(this.count)) this.note(entry);
    this.count = entries.length;
  }

  has(id: string): boolean {
    return this.ids.has(id);
  }

  takeNews(): { received: string[]; typed: boolean } {
    const news = { received: this.unreported, typed: this.typed };
    this.unreported = [];
    this.typed = false;
    return news;
  }

  private note(entry: SessionEntry): void {
    const item = (entry.type === "message" ? entry.message : entry) as {
      role?: string;
      customType?: string;
      toolName?: string;
      usage?: PiUsage;
      details?: { ids?: unknown };
    };
    if (item.usage) {
      this.usage.tokens += item.usage.input + item.usage.output + item.usage.cacheRead + item.usage.cacheWrite;
      this.usage.cost += item.usage.cost?.total ?? 0;
    }
    if (item.role === "user") this.typed = true;
    const ids = item.details?.ids;
    if ((item.customType === CUSTOM_TYPE || item.toolName?.startsWith("team")) && Array.isArray(ids)) {
      for (const id of ids) {
        this.ids.add(String(id));
        this.unreported.push(String(id));
      }
    }
  }
}
