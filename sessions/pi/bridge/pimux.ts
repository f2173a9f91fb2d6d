// The bridge: a Pi extension that reports Pi's events to the pimux server, delivers its messages
// and offers its tools. Every decision is the server's.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Connection } from "./connection.ts";
import { brief, forward } from "./events.ts";
import { watchFleetKeys } from "./keys.ts";
import { Link } from "./link.ts";
import { register } from "./tools.ts";
import type { GuestKit, Setup } from "./wire.ts";

/** What outlasts /new, /resume and /reload, which load this file again. */
interface Identity {
  socket: string;
  token: string;
  asked: boolean;
}

function identity(): Identity {
  const global = globalThis as { pimuxIdentity?: Identity };
  global.pimuxIdentity ??= {
    socket: process.env.PIMUX_SOCKET ?? "",
    token: process.env.PIMUX_TOKEN ?? "",
    asked: false,
  };
  // A Pi that this one starts from its shell must not pass for it.
  delete process.env.PIMUX_TOKEN;
  return global.pimuxIdentity;
}

/** What the installed extension knows. */
export interface Guest extends GuestKit {
  /** Starts the project's server. */
  start(): Promise<void>;
}

export default function bridge(pi: ExtensionAPI, guest?: Guest): void {
  const self = guest ? { socket: guest.socket, token: "", asked: false } : identity();
  let link: Link | undefined;

  // This fires before Pi looks for a saved answer, so only its call of select shows that it asks.
  pi.on("project_trust", (_event, { ui }) => {
    self.asked = true;
    if (guest) return { trusted: "undecided" };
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
    const server = new Connection(self.socket);
    if (guest) {
      server.close();
      link = new Link(pi, ctx, server, guest.setup);
      link.reach = reacher(link, self, guest);
    } else {
      link = new Link(pi, ctx, server, await join(server, ctx, self));
    }
    register(link);
    if (link.setup.pinned) return;
    brief(link);
    if (!guest) watchFleetKeys(link);
  });
  pi.on("resources_discover", () => {
    setImmediate(() => {
      if (guest) return void link?.reach(false);
      const skills = link ? pi.getCommands().filter((command) => command.source === "skill") : [];
      void link?.sync({ at: "ready", skills: skills.map((skill) => skill.name.replace(/^skill:/, "")) });
    });
  });
  pi.on("session_shutdown", () => {
    if (link) link.ended = true;
    link?.server.close();
    link = undefined;
  });
  forward(pi, () => link);
}

function join(server: Connection, ctx: ExtensionContext, self: Identity): Promise<Setup> {
  return server.call<Setup>("join", {
    token: self.token,
    session: ctx.sessionManager.getSessionId(),
    file: ctx.sessionManager.getSessionFile() ?? "",
    dir: ctx.cwd,
    pid: process.pid,
    trusted: ctx.isProjectTrusted(),
    asked: self.asked,
  });
}

/** A guest joins a server that is running, and starts one only when it is used. */
function reacher(link: Link, self: Identity, guest: Guest): Link["reach"] {
  let last = Promise.resolve();
  const attempt = async (start: boolean): Promise<void> => {
    if (link.ended || !link.server.closed) return;
    if (start) await guest.start();
    const server = new Connection(self.socket);
    try {
      await join(server, link.ctx, self);
    } catch (error) {
      server.close();
      if (start) throw error;
      return;
    }
    if (link.ended) return server.close();
    link.use(server);
    await link.sync({ at: "ready" });
  };
  return (start) => {
    const done = last.then(() => attempt(start));
    last = done.catch(() => {});
    return done;
  };
}
