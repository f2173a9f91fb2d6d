// A conversation in memory, and a server on a real socket whose every answer the test gives.

import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { Connection } from "../connection.ts";
import { PROTOCOL } from "../wire.ts";

export function conversation(entries: object[]): ExtensionContext {
  return { sessionManager: { getEntries: () => entries, getLeafId: () => null } } as unknown as ExtensionContext;
}

export function reply(input: number, output: number, cost: number, more: object = {}): SessionEntry {
  const usage = { input, output, cacheRead: 0, cacheWrite: 0, cost: { total: cost }, ...more };
  return { type: "message", message: { role: "assistant", provider: "acme", model: "big", usage } } as SessionEntry;
}

export function delivered(...ids: string[]): object {
  return { type: "custom_message", customType: "pimux", details: { ids } };
}

export interface Peer {
  connection: Connection;
  socket: Socket;
  /** The next line that the bridge has sent. */
  // biome-ignore lint/suspicious/noExplicitAny: a test looks at any part of the JSON
  next(): Promise<any>;
  send(message: object): void;
}

export async function connect(t: TestContext, protocol = PROTOCOL): Promise<Peer> {
  const folder = mkdtempDisposableSync(join(tmpdir(), "bridge-"));
  const path = join(folder.path, "socket");
  const server = createServer().listen(path);
  await once(server, "listening");
  const connection = new Connection(path);
  const [socket] = (await once(server, "connection")) as [Socket];
  t.after(() => {
    connection.close();
    socket.destroy();
    server.close();
    folder.remove();
  });
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  const peer: Peer = {
    connection,
    socket,
    next: async () => JSON.parse((await lines.next()).value ?? ""),
    send: (message) => socket.write(`${JSON.stringify(message)}\n`),
  };
  await peer.next();
  peer.send({ protocol });
  return peer;
}
