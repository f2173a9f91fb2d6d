// The bridge: a Pi extension that reports Pi's events to the pimux server, delivers its messages
// and offers its tools. Every decision is the server's.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Connection } from "./connection.ts";
import { brief, forward } from "./events.ts";
import { watchFleetKeys } from "./keys.ts";
import { Link } from "./link.ts";
import { register } from "./tools.ts";
import type { Setup } from "./wire.ts";

/** What outlasts /new, /resume and /reload, which load this file again. */
interface Identity {
  socket: string;
  token: string;
  asked: boolean;
}

function identity(): Identity {
  const global = globalThis as { pimuxIdentity?: Identity };
  global.pimuxIdentity ??= { socket: process.env.PIMUX_SOCKET ?? "", token: process.env.PIMUX_TOKEN ?? "", asked: false };
  // A Pi that this one starts from its shell must not pass for it.
  delete process.env.PIMUX_TOKEN;
  return global.pimuxIdentity;
}

export default function bridge(pi: ExtensionAPI): void {
  const self = identity();
  let link: Link | undefined;

  // This fires before Pi looks for a saved answer, so only its call of select shows that it asks.
  pi.on("project_trust", (_event, { ui }) => {
    self.asked = true;
    const select = ui.select.bind(ui);
    ui.select = async (title, options, opts) => {
      const server = new Connection(self.socket);
      server.call("blocked", { token: self.token, dialog: title.split("\n")[0] }).catch(() => {});
      return select(title, options, opts).finally(() => server.close());
    };
    return { trusted: "undecided" };
  });

  // Tools are registered only now: a clash with another extension's while loading ends Pi.
  pi.on("session_start", async (_event, ctx) => {
    link = await join(pi, ctx, self);
    register(link);
    if (link.setup.pinned) return;
    brief(link);
    watchFleetKeys(link);
  });
  pi.on("resources_discover", () => {
    setImmediate(() => {
      const skills = link ? pi.getCommands().filter((command) => command.source === "skill") : [];
      void link?.sync({ at: "ready", skills: skills.map((skill) => skill.name.replace(/^skill:/, "")) });
    });
  });
  pi.on("session_shutdown", () => {
    link?.server.close();
    link = undefined;
  });
  forward(pi, () => link);
}

async function join(pi: ExtensionAPI, ctx: ExtensionContext, self: Identity): Promise<Link> {
  const server = new Connection(self.socket);
  const setup = await server.call<Setup>("join", {
    token: self.token,
    session: ctx.sessionManager.getSessionId(),
    file: ctx.sessionManager.getSessionFile() ?? "",
    dir: ctx.cwd,
    trusted: ctx.isProjectTrusted(),
    asked: self.asked,
  });
  return new Link(pi, ctx, server, setup);
}
