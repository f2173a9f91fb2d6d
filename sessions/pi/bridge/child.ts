// A Pi that an agent runs in its shell. It reports what it spends, which counts as that agent's.

import { delimiter } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Connection } from "./connection.ts";
import { annotateUsage, newCharges } from "./usage.ts";
import type { Charge } from "./wire.ts";

/** Pi sets PI_SESSION_ID only in its shell tool. An extension that starts a Pi puts that usage into its tool's result. */
export function isChild(): boolean {
  // A Pi that has an identity has set PIMUX_PARENT itself, before a /reload.
  return Boolean(process.env.PIMUX_PARENT && process.env.PI_SESSION_ID) && !("pimuxIdentity" in globalThis);
}

/** Makes `pi` in this Pi's shell the wrapper beside this file, which loads the bridge. */
export function wrapChildren(folder: string): void {
  const path = process.env.PATH ?? "";
  if (!path.split(delimiter).includes(folder)) process.env.PATH = folder + delimiter + path;
}

export function reportToParent(pi: ExtensionAPI): void {
  const global = globalThis as { pimuxChild?: boolean };
  let take: (() => Charge[]) | undefined;

  const report = async (): Promise<string | undefined> => {
    if (!take) return undefined;
    const server = new Connection(process.env.PIMUX_SOCKET ?? "");
    try {
      return (await server.call("child", { parent: process.env.PIMUX_PARENT ?? "", charges: take() })).block;
    } catch (error) {
      // A plain Pi works without a server, and one that pimux started does not.
      return process.env.PIMUX_MARK ? String(error) : undefined;
    } finally {
      server.close();
    }
  };

  annotateUsage(pi);
  pi.on("session_start", (_event, ctx) => {
    if (global.pimuxChild) return; // the wrapper and the installed extension have both loaded this
    global.pimuxChild = true;
    take = newCharges(ctx);
  });
  pi.on("turn_start", async (_event, ctx) => {
    const block = await report();
    if (!block) return;
    console.error(`pimux stopped this Pi: ${block}`);
    ctx.abort();
  });
  // This Pi may be killed in a long tool.
  pi.on("tool_call", async () => void (await report()));
  pi.on("agent_end", async () => void (await report()));
  pi.on("session_shutdown", async () => {
    await report();
    if (take) global.pimuxChild = false;
    take = undefined;
  });
}
