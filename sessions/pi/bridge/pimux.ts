// The bridge: a Pi extension that reports Pi's events to the pimux server, delivers its messages
// and offers its tools. Every decision is the server's.

import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { isChild, reportToParent, wrapChildren } from "./child.ts";
import { Connection } from "./connection.ts";
import { brief, forward } from "./events.ts";
import { type Guest, visit } from "./guest.ts";
import { identity, join } from "./identity.ts";
import { watchFleetKeys } from "./keys.ts";
import { Link } from "./link.ts";
import { unreadSettings } from "./settings.ts";
import { register } from "./tools.ts";
import { annotateUsage } from "./usage.ts";

export default function bridge(pi: ExtensionAPI, guest?: Guest): void {
  // Every Pi loads the installed extension, so a guest's children need no wrapper.
  if (!guest) wrapChildren(dirname(fileURLToPath(import.meta.url)));
  if (isChild()) {
    reportToParent(pi);
    return;
  }
  const self = identity(guest?.socket);
  let link: Link | undefined;
  let leave = (): void => {};

  // Pi takes a prompt while a session is still starting. It must wait for the tools and their note.
  // A guest may be a program that uses Pi's SDK, whose session never says that it has started.
  const ready = Promise.withResolvers<void>();
  if (!guest) pi.on("input", () => ready.promise.then(() => undefined));

  // This fires before Pi looks for a saved answer, so only its call of select shows that it asks.
  pi.on("project_trust", ({ cwd }, { ui }) => {
    self.asked.push(cwd);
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
    if (self.loaded) return; // by another copy of the extension
    self.loaded = true;
    const server = new Connection(self.socket);
    if (guest) {
      server.close();
      link = new Link(pi, ctx, server, guest.setup);
      leave = visit(link, self, guest);
    } else {
      link = new Link(pi, ctx, server, await join(server, ctx, self, unreadSettings(pi, ctx)));
    }
    register(link);
    brief(link);
    if (link.setup.pinned) return;
    if (!guest) watchFleetKeys(link);
  });
  pi.on("resources_discover", () => {
    setImmediate(async () => {
      const skills = link ? pi.getCommands().filter((command) => command.source === "skill") : [];
      if (guest) void link?.reach(false);
      else await link?.sync({ at: "ready", skills: skills.map((skill) => skill.name.replace(/^skill:/, "")) });
      ready.resolve();
    });
  });
  pi.on("session_shutdown", () => {
    self.loaded = false;
    ready.resolve();
    leave();
    link?.collectCharges();
    if (link) link.ended = true;
    link?.server.close();
    link = undefined;
  });
  annotateUsage(pi);
  forward(pi, () => link);
}
