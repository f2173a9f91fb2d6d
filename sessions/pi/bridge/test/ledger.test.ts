import assert from "node:assert/strict";
import { test } from "node:test";
import { Ledger } from "../ledger.ts";
import { conversation, delivered, reply } from "./fakes.ts";

const result = (toolName: string, id: string) => ({
  type: "message",
  message: { role: "toolResult", toolName, details: { ids: [id] } },
});

test("a receipt is reported once, and remembered", () => {
  const entries = [delivered("m1"), result("team_wait", "m2"), { type: "message", message: { role: "user" } }];
  const ledger = new Ledger();
  ledger.update(conversation(entries));
  assert.deepEqual(ledger.takeNews(), { received: ["m1", "m2"], typed: true });
  ledger.update(conversation([...entries, delivered("m3")]));
  assert.deepEqual(ledger.takeNews(), { received: ["m3"], typed: false });
  assert.ok(ledger.has("m1"));
});

test("another extension's ids are no receipts", () => {
  const ledger = new Ledger();
  ledger.update(conversation([{ ...delivered("m1"), customType: "todo" }, result("search", "m2")]));
  assert.deepEqual(ledger.takeNews().received, []);
});

test("each entry's usage counts once", () => {
  const entries = [reply(10, 5, 0.25)];
  const ledger = new Ledger();
  ledger.update(conversation(entries));
  ledger.update(conversation([...entries, reply(20, 5, 0.5)]));
  assert.partialDeepStrictEqual(ledger.usage, { tokens: 40, cost: 0.75, estimated: false });
});
