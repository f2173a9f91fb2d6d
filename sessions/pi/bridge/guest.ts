// A plain Pi joins its project's server whenever there is one, and starts one only when it is used.

import { watch } from "node:fs";
import { basename, dirname } from "node:path";
import { Connection } from "./connection.ts";
import { type Identity, join } from "./identity.ts";
import type { Link } from "./link.ts";
import type { GuestKit } from "./wire.ts";

/** A socket's file appears a moment before its server listens. */
const LISTEN_MS = 100;

/** What the installed extension knows. */
export interface Guest extends GuestKit {
  /** Starts the project's server. */
  start(): Promise<void>;
}

/** Gives the link its reach. The function returned stops looking for a server. */
export function visit(link: Link, self: Identity, guest: Guest): () => void {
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
  let last = Promise.resolve();
  link.reach = (start) => {
    const done = last.then(() => attempt(start));
    last = done.catch(() => {});
    return done;
  };
  link.onHeld = (held) => {
    self.held = held;
  };
  try {
    const watcher = watch(dirname(self.socket), { persistent: false }, (_event, name) => {
      if (name === basename(self.socket)) setTimeout(() => void link.reach(false), LISTEN_MS).unref();
    });
    watcher.on("error", () => watcher.close());
    return () => watcher.close();
  } catch {
    return () => {}; // the system is out of watches, and the next prompt or tool call joins
  }
}
