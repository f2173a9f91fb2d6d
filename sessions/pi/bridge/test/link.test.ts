import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type CustomMessage, Link } from "../link.ts";
import type { Delivery, Orders, Report } from "../wire.ts";
import { connect, conversation, delivered, reply } from "./fakes.ts";

const message = (id: string, wake = true): Delivery => ({ id, kind: "steer", from: "you", text: id, wake });

async function open(t: TestContext) {
  const peer = await connect(t);
  const entries: object[] = [];
  /** What the link has done to Pi, in order. */
  const done: string[] = [];
  const pi = {
    getThinkingLevel: () => "off",
    sendMessage({ content }: CustomMessage, { triggerTurn }: { triggerTurn: boolean }) {
      done.push(`${triggerTurn ? "run" : "append"} ${content}`);
      entries.push(delivered(content));
    },
  };
  const ctx = {
    ...conversation(entries),
    isIdle: () => true,
    abort: () => done.push("abort"),
    getContextUsage: () => undefined,
    ui: { getEditorText: () => "", notify: (text: string) => done.push(text) },
  };
  const setup = { tools: null, commands: null };
  const link = new Link(pi as unknown as ExtensionAPI, ctx as unknown as ExtensionContext, peer.connection, setup);
  const answer = async (orders: Partial<Orders> = {}): Promise<Report> => {
    const { id, params } = await peer.next();
    peer.send({ id, result: orders });
    return params;
  };
  return { link, peer, entries, done, answer };
}

test("an answer is carried out before the next report is made", async (t) => {
  const { link, answer, done } = await open(t);
  void link.sync({ at: "" });
  void link.sync({ at: "" });
  const first = await answer({ messages: [message("a"), message("b"), message("c", false)] });
  assert.partialDeepStrictEqual(first, { seq: 1, idle: true });
  assert.partialDeepStrictEqual(await answer(), { seq: 2, idle: false, running: true, received: ["a", "b", "c"] });
  assert.deepEqual(done, ["append a", "append b", "run c"]);
});

test("quiet messages start no run, and their receipts follow unasked", async (t) => {
  const { link, answer, done } = await open(t);
  link.deliver([message("a", false)]);
  assert.partialDeepStrictEqual(await answer(), { idle: true, received: ["a"] });
  assert.deepEqual(done, ["append a"]);
});

test("a message that the transcript holds is not delivered again", async (t) => {
  const { link, entries, done } = await open(t);
  entries.push(delivered("a"));
  link.deliver([message("a"), message("b")]);
  assert.deepEqual(done, ["run b"]);
});

test("during a run, messages enter only at the end of a turn", async (t) => {
  const { link, answer, done } = await open(t);
  link.started();
  const messages = [message("a")];
  const syncs = Promise.all([link.sync({ at: "" }), link.sync({ at: "turn" })]);
  await answer({ messages });
  await answer({ messages, abort: true });
  assert.deepEqual(await syncs, [[], messages]);
  assert.deepEqual(done, ["abort"]);
});

test("a run that starts before the last one's end is reported still counts as running", async (t) => {
  const { link, answer } = await open(t);
  void link.sync({ at: "settled" });
  link.started();
  void link.sync({ at: "start" });
  assert.partialDeepStrictEqual(await answer(), { at: "settled", running: false });
  assert.partialDeepStrictEqual(await answer(), { at: "start", running: true });
});

test("a charge is reported until a report with it has been answered", async (t) => {
  const { link, peer, entries, answer } = await open(t);
  entries.push(reply(3, 4, 1));
  for (let i = 0; i < 3; i++) void link.sync({ at: "" });
  peer.send({ id: (await peer.next()).id, error: { code: 1, message: "the disk is full" } });
  assert.partialDeepStrictEqual((await answer()).charges, [{ tokens: 7 }]);
  assert.deepEqual((await answer()).charges, []);
});

test("a burst of news makes one report, and a poke another", async (t) => {
  const { link, peer, answer } = await open(t);
  for (let i = 0; i < 5; i++) link.news();
  await answer();
  void link.sync({ at: "compacted" });
  assert.partialDeepStrictEqual(await answer(), { seq: 2, at: "compacted" });
  peer.send({ method: "poke" });
  assert.equal((await answer()).seq, 3);
});

test("a run that Pi never starts is reported as over", async (t) => {
  const { link, answer } = await open(t);
  t.mock.timers.enable({ apis: ["setTimeout"] });
  link.deliver([message("a")]);
  t.mock.timers.runAll();
  assert.partialDeepStrictEqual(await answer(), { at: "settled", unstarted: true, running: false });
});
