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
type StoredUsage = PiUsage & { pimuxEstimate?: PiUsage; pimuxSubscription?: boolean };

/** The plans that Pi's manual lists as subscriptions although they use a key. */
const PLANS_WITH_A_KEY = /^(kimi-coding|opencode-go|zai|zai-coding-cn|(qwen|xiaomi)-token-plan.*)$/;

function isSubscription(reply: AssistantMessage, ctx: ExtensionContext): boolean {
  if (PLANS_WITH_A_KEY.test(reply.provider)) return true;
  // Pi warns that Anthropic bills a subscription's login by the token, as extra usage.
  if (reply.provider === "anthropic") return false;
  const model = ctx.modelRegistry.find(reply.provider, reply.model);
  const login = ctx.modelRegistry.getProvider(reply.provider)?.auth.oauth;
  return Boolean(model && login?.isSubscription && ctx.modelRegistry.isUsingOAuth(model));
}

/** Stores with each reply whether a subscription covers it, and an estimate if it has no count of its tokens. */
export function annotateUsage(pi: ExtensionAPI): void {
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant") return undefined;
    const usage: StoredUsage = { ...message.usage };
    const failed = message.stopReason === "error" || message.stopReason === "aborted";
    if (tokensOf(usage) === 0 && !failed) usage.pimuxEstimate = estimate(message, ctx);
    if (isSubscription(message, ctx)) usage.pimuxSubscription = true;
    return usage.pimuxEstimate || usage.pimuxSubscription ? { message: { ...message, usage } } : undefined;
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

/** Returns a function that says what each entry of a conversation has cost, given them in order. */
export function charger(): (entry: SessionEntry) => Charge | undefined {
  // Summaries and the warming of a cache go to the model of the reply before them.
  let covered = false;
  return (entry) => {
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "assistant") covered = Boolean((message.usage as StoredUsage | undefined)?.pimuxSubscription);
    return chargeOf(entry, covered && message?.role !== "toolResult");
  };
}

function chargeOf(entry: SessionEntry, covered: boolean): Charge | undefined {
  const item = (entry.type === "message" ? entry.message : entry) as {
    role?: string;
    provider?: string;
    model?: string;
    responseModel?: string;
    usage?: StoredUsage;
  };
  const usage = item.usage?.pimuxEstimate ?? item.usage;
  if (!usage) return undefined;
  const cost = usage.cost?.total ?? 0;
  return {
    model: item.provider ? `${item.provider}/${item.responseModel || item.model}` : "",
    tokens: tokensOf(usage),
    cost,
    notional: covered ? cost : 0,
    unpriced: cost > 0 ? 0 : tokensOf(usage),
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
  const charge = charger();
  return () => {
    const entries = ctx.sessionManager.getEntries().slice(count);
    count += entries.length;
    return entries.flatMap((entry) => charge(entry) ?? []).filter(({ tokens, cost }) => tokens > 0 || cost > 0);
  };
}
