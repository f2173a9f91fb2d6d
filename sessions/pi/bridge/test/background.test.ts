import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { Background, WAKE_MS } from "../background.ts";

test("a process counts if it outlives the call that started it, and a little past its end", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const changed = t.mock.fn();
  const background = new Background(changed);
  const before = spawn("cat");
  t.after(() => before.kill());
  background.callStarted("one");
  background.callStarted("two");
  const left = spawn("sh", ["-c", "read   line"]);
  t.after(() => left.kill());
  const ended = spawn("true");
  background.callEnded("one");
  await once(ended, "exit");
  background.callEnded("two");
  assert.equal(background.command, "read line");

  left.stdin.end();
  await once(left, "exit");
  assert.equal(background.command, "read line");
  t.mock.timers.tick(WAKE_MS);
  assert.equal(background.command, "");
  assert.equal(changed.mock.callCount(), 1);
});
