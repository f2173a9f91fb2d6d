// What a conversation's entries have cost.

import { type AssistantMessage, calculateCost, type Usage as PiUsage } from "@earendil-works/pi-ai";
import {
  buildSessionContext,
  type ExtensionAPI,
  type ExtensionContext,
  estimateTokens,
  type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import type { Charge } from "./wire.ts";

/** The estimate lies beside Pi's own figures, by which Pi decides when to compact. */
type StoredUsage = PiUsage & { pimuxEstimate?: PiUsage };

/** Stores an estimate with each reply that comes without a count of its tokens. */
export function estimateMissingUsage(pi: ExtensionAPI): void {
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant" || tokensOf(message.usage) > 0) return undefined;
    if (message.stopReason === "error" || message.stopReason === "aborted") return undefined;
    const usage: StoredUsage = { ...message.usage, pimuxEstimate: estimate(message, ctx) };
    return { message: { ...message, usage } };
  });
}

function estimate(reply: AssistantMessage, ctx: ExtensionContext): PiUsage {
  const { messages } = buildSessionContext(ctx.sessionManager.getEntries(), ctx.sessionManager.getLeafId());
  const input = messages.reduce((sum, message) => sum + estimateTokens(message), 0);
  const output = estimateTokens(reply);
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  const usage = { input, output, cacheRead: 0, cacheWrite: 0, totalTokens: input + output, cost };
  const model = ctx.modelRegistry.find(reply.provider, reply.model) ?? ctx.model;
  // A provider may name a price and no tokens.
  if (reply.usage.cost?.total) usage.cost = reply.usage.cost;
  else if (model) usage.cost = calculateCost(model, usage);
  return usage;
}

function tokensOf(usage: PiUsage): number {
  return usage.input + usage.output + usage.cacheRead + usage.cacheWrite || 0;
}

/** Returns what an entry has cost, if anything. */
export function chargeOf(entry: SessionEntry): Charge | undefined {
  const item = (entry.type === "message" ? entry.message : entry) as {
    role?: string;
    provider?: string;
    model?: string;
    responseModel?: string;
    usage?: StoredUsage;
  };
  const usage = item.usage?.pimuxEstimate ?? item.usage;
  if (!usage) return undefined;
  return {
    model: item.provider ? `${item.provider}/${item.responseModel || item.model}` : "",
    tokens: tokensOf(usage),
    cost: usage.cost?.total ?? 0,
    estimated: usage !== item.usage,
    input: usage.input,
    output: usage.output,
    cache_read: usage.cacheRead,
    cache_write: usage.cacheWrite,
    turns: item.role === "assistant" ? 1 : 0,
  };
}

/** Follows a conversation from now on. What it holds already, as after /resume or /fork, is not spent again. */
export function newCharges(ctx: ExtensionContext): () => Charge[] {
  let count = ctx.sessionManager.getEntries().length;
  return () => {
    const entries = ctx.sessionManager.getEntries().slice(count);
    count += entries.length;
    return entries.flatMap((entry) => chargeOf(entry) ?? []).filter((charge) => charge.tokens > 0 || charge.cost > 0);
  };
}
