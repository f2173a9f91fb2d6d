import assert from "node:assert/strict";
import { test } from "node:test";
import { Connection } from "../connection.ts";
import { PROTOCOL } from "../wire.ts";
import { connect } from "./fakes.ts";

test("answers find their calls in any order", async (t) => {
  const { connection, next, send } = await connect(t);
  const calls = [connection.call("guard", { path: "a" }), connection.call("guard", { path: "b" })];
  const [a, b] = [await next(), await next()];
  assert.equal(a.method, "bridge.guard");
  for (const { id, params } of [b, a]) send({ id, result: { block: params.path } });
  assert.deepEqual(await Promise.all(calls), [{ block: "a" }, { block: "b" }]);
});

test("a line may be cut anywhere, even inside a character", async (t) => {
  const { connection, next, socket } = await connect(t);
  const notices: string[] = [];
  connection.onNotice = (method) => notices.push(method);
  const call = connection.call("guard", {});
  const bytes = Buffer.from(`{"method":"poke"}\n{"id":${(await next()).id},"result":{"block":"✓"}}\n`);
  const cut = bytes.indexOf("✓") + 1;
  socket.write(bytes.subarray(0, cut));
  await t.waitFor(() => assert.deepEqual(notices, ["poke"]), { timeout: 60_000 });
  socket.write(bytes.subarray(cut));
  assert.deepEqual(await call, { block: "✓" });
});

test("an error keeps its code", async (t) => {
  const { connection, next, send } = await connect(t);
  const call = connection.call("fleet", {});
  send({ id: (await next()).id, error: { code: 3, message: "Sure?" } });
  await assert.rejects(call, { code: 3, message: "Sure?" });
});

test("a server of another version is told apart from one that has stopped", async (t) => {
  const { connection } = await connect(t, PROTOCOL + 1);
  await assert.rejects(connection.call("fleet", {}), /another version/);
  await assert.rejects(new Connection(`${import.meta.dirname}/no-socket`).call("fleet", {}), /has stopped/);
});

test("a server's end fails the open call and later ones, and is told once", async (t) => {
  const { connection, next, socket } = await connect(t);
  const onClose = t.mock.fn();
  connection.onClose = onClose;
  const open = connection.call("fleet", {});
  await next();
  socket.destroy();
  await assert.rejects(open, /has stopped/);
  await assert.rejects(connection.call("fleet", {}), /has stopped/);
  assert.equal(onClose.mock.callCount(), 1);
});
