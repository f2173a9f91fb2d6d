// What the transcript holds. A receipt comes from here and not from an event, because Pi tells
// extensions of a message before it writes it.

import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { charger } from "./usage.ts";
import type { Usage } from "./wire.ts";

export const CUSTOM_TYPE = "pimux";

export class Ledger {
  readonly usage: Required<Usage> = { tokens: 0, cost: 0, notional: 0, unpriced: 0, estimated: false };
  private readonly chargeOf = charger();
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
      details?: { ids?: unknown };
    };
    const charge = this.chargeOf(entry);
    if (charge) {
      this.usage.tokens += charge.tokens;
      this.usage.cost += charge.cost;
      this.usage.notional += charge.notional ?? 0;
      this.usage.unpriced += charge.unpriced ?? 0;
      this.usage.estimated ||= charge.estimated ?? false;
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
