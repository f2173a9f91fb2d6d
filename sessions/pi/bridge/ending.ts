// How a run's last reply has ended. A provider's error settles like a success; only that reply tells.

import { type AssistantMessage, isContextOverflow, isRetryableAssistantError } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Link } from "./link.ts";
import type { Ending } from "./wire.ts";

/** Other headers may hold cookies, and are of no use to the server. */
const ABOUT_LIMITS = /^retry-after|ratelimit/i;

export class LastReply {
  private ending: Ending = {};
  private response: { status?: number; headers?: Record<string, string> } = {};

  constructor(pi: ExtensionAPI, current: () => Link | undefined) {
    pi.on("turn_start", () => {
      this.response = {};
    });
    pi.on("after_provider_response", ({ status, headers }) => {
      const kept = Object.entries(headers).filter(([name]) => ABOUT_LIMITS.test(name));
      this.response = { status, headers: Object.fromEntries(kept.map(([name, value]) => [name.toLowerCase(), value])) };
    });
    pi.on("message_end", ({ message }) => {
      if (message.role !== "assistant") return;
      this.note(message);
      const link = current();
      if (link && message.stopReason !== "error" && message.stopReason !== "aborted") link.answered = true;
    });
    // The answer may abort the run, before Pi retries on a schedule of its own.
    pi.on("turn_end", async ({ outcome }) => {
      if (outcome === "error") await current()?.sync({ at: "failed", ending: this.ending });
    });
    // If the conversation has overflowed, what keeps the run from going on is the summary's error.
    pi.on("session_compact_failed", ({ errorMessage, aborted }) => {
      if (!this.ending.response?.overflow || !errorMessage || aborted) return;
      this.ending = { ...this.ending, error: errorMessage, response: this.response };
    });
  }

  get failed(): boolean {
    return Boolean(this.ending.error);
  }

  /** Returns the ending of the run that has settled. */
  take(): Ending {
    const { ending } = this;
    this.ending = {};
    return ending;
  }

  private note(message: AssistantMessage): void {
    const written = message.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
    this.ending = { text: written.trim() || this.ending.text, truncated: message.stopReason === "length" };
    if (message.stopReason !== "error") return;
    this.ending.error = message.errorMessage || "The model request failed.";
    this.ending.response = {
      ...this.response,
      retryable: isRetryableAssistantError(message),
      overflow: isContextOverflow(message),
    };
  }
}
