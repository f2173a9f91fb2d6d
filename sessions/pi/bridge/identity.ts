// Who this Pi is to the server.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Connection } from "./connection.ts";
import type { Charge, Claim, Setup } from "./wire.ts";

/** What outlasts /new, /resume and /reload, which load the bridge again. */
export interface Identity {
  socket: string;
  token: string;
  /** Names this Pi, whichever conversation it has open. */
  process: string;
  /** The folders whose trust Pi has had to decide. */
  asked: string[];
  loaded: boolean;
  held: Claim[];
  /** What no server has been told of yet: the spending, and whether a person has spoken. */
  charges: Charge[];
  spoke: boolean;
}

/** A guest gives its socket; a Pi that pimux started has it in its environment. */
export function identity(socket = process.env.PIMUX_SOCKET ?? ""): Identity {
  const global = globalThis as { pimuxIdentity?: Identity };
  global.pimuxIdentity ??= {
    socket,
    token: process.env.PIMUX_TOKEN ?? "",
    process: crypto.randomUUID(),
    asked: [],
    loaded: false,
    held: [],
    charges: [],
    spoke: false,
  };
  // A Pi that this one starts from its shell must not pass for it.
  delete process.env.PIMUX_TOKEN;
  process.env.PIMUX_PARENT = global.pimuxIdentity.process;
  process.env.PIMUX_SOCKET = global.pimuxIdentity.socket;
  return global.pimuxIdentity;
}

export async function join(server: Connection, ctx: ExtensionContext, self: Identity, unread = ""): Promise<Setup> {
  const setup = await server.call("join", {
    token: self.token,
    process: self.process,
    session: ctx.sessionManager.getSessionId(),
    file: ctx.sessionManager.getSessionFile() ?? "",
    dir: ctx.cwd,
    pid: process.pid,
    trusted: ctx.isProjectTrusted(),
    asked: self.asked.includes(ctx.cwd),
    // Another program that uses Pi's SDK has arguments of its own.
    args: !self.token && process.title === "pi" ? process.argv.slice(2) : undefined,
    held: self.held,
    unread,
  });
  if (setup.warning) ctx.ui.notify(setup.warning, "warning");
  return setup;
}
