import assert from "node:assert/strict";
import { test } from "node:test";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { charger, newCharges } from "../usage.ts";
import { conversation, delivered, reply } from "./fakes.ts";

test("a reply's charge has its model and every kind of token", () => {
  assert.partialDeepStrictEqual(charger()(reply(1, 2, 0.5, { cacheRead: 30, cacheWrite: 400 })), {
    model: "acme/big",
    tokens: 433,
    cost: 0.5,
    cache_read: 30,
    cache_write: 400,
    turns: 1,
    estimated: false,
  });
});

test("a summary costs money and is no turn", () => {
  const usage = { input: 7, output: 1, cacheRead: 0, cacheWrite: 0, cost: { total: 2 } };
  const charge = charger()({ type: "compaction", usage } as SessionEntry);
  assert.partialDeepStrictEqual(charge, { model: "", tokens: 8, cost: 2, turns: 0 });
});

test("an estimate stands in for a count that is missing", () => {
  const pimuxEstimate = { input: 90, output: 10, cacheRead: 0, cacheWrite: 0, cost: { total: 1 } };
  assert.partialDeepStrictEqual(charger()(reply(0, 0, 0, { pimuxEstimate })), {
    tokens: 100,
    cost: 1,
    estimated: true,
  });
});

test("only what is spent from now on is charged, and once", () => {
  const entries: object[] = [reply(1000, 0, 9)];
  const take = newCharges(conversation(entries));
  entries.push(delivered("m1"), reply(0, 0, 0), reply(3, 4, 0));
  assert.deepEqual(
    take().map((charge) => charge.tokens),
    [7],
  );
  assert.deepEqual(take(), []);
});

test("a subscription covers its replies and their summaries, and a reply without a price counts in tokens", () => {
  const usage = { input: 7, output: 1, cacheRead: 0, cacheWrite: 0, cost: { total: 2 } };
  const summary = { type: "compaction", usage } as SessionEntry;
  const tool = { type: "message", message: { role: "toolResult", usage } } as SessionEntry;
  const entries = [reply(1, 2, 5, { pimuxSubscription: true }), tool, summary, reply(3, 4, 0), summary];
  const charges = entries.map(charger());
  assert.deepEqual(
    charges.map((charge) => `${charge?.notional} ${charge?.unpriced}`),
    ["5 0", "0 0", "2 0", "0 7", "0 0"],
  );
});
