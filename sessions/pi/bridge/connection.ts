// JSON-RPC over the server's socket, a message a line.

import { connect, type Socket } from "node:net";
import { type Methods, PROTOCOL } from "./wire.ts";

const OTHER_VERSION = "The pimux server is of another version. Run `pimux server stop`, then /reload.";

export class ServerError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

interface Incoming {
  id?: number;
  method?: string;
  params?: unknown;
  protocol?: number;
  result?: unknown;
  error?: { code: number; message: string };
}

interface Waiter {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

export class Connection {
  private readonly socket: Socket;
  private readonly waiters = new Map<number, Waiter>();
  private readonly welcomed: Promise<unknown>;
  private lastId = 0;
  private partial = "";
  closed = false;
  onNotice: (method: string, params: unknown) => void = () => {};

  onClose: () => void = () => {};

  constructor(path: string) {
    this.welcomed = new Promise((resolve, reject) => this.waiters.set(0, { resolve, reject }));
    this.welcomed.catch(() => {}); // every call reports it
    this.socket = connect(path).setEncoding("utf8");
    this.socket.on("data", (chunk: string) => this.read(chunk));
    this.socket.on("error", () => {}); // "close" follows
    this.socket.on("close", () => this.close());
    const env = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
    this.write({ protocol: PROTOCOL, stream: "bridge", dir: process.cwd(), env });
  }

  async call<M extends keyof Methods>(method: M, params: Methods[M]["args"]): Promise<Methods[M]["result"]> {
    await this.welcomed;
    return new Promise((resolve, reject) => {
      this.waiters.set(++this.lastId, { resolve: (result) => resolve(result as Methods[M]["result"]), reject });
      if (this.closed) this.close();
      else this.write({ jsonrpc: "2.0", id: this.lastId, method: `bridge.${method}`, params });
    });
  }

  close(): void {
    if (!this.closed) this.onClose();
    this.closed = true;
    this.socket.destroy();
    for (const waiter of this.waiters.values()) waiter.reject(new Error("The pimux server has stopped."));
    this.waiters.clear();
  }

  private write(message: object): void {
    this.socket.write(`${JSON.stringify(message)}\n`);
  }

  private read(chunk: string): void {
    const lines = chunk.split("\n");
    lines[0] = this.partial + lines[0];
    this.partial = lines.pop() ?? "";
    for (const line of lines) {
      const message = JSON.parse(line) as Incoming;
      if (message.method) {
        this.onNotice(message.method, message.params);
        continue;
      }
      const id = message.id ?? 0; // the welcome has none
      const waiter = this.waiters.get(id);
      this.waiters.delete(id);
      if (message.error) waiter?.reject(new ServerError(message.error.code, message.error.message));
      else if (id === 0 && message.protocol !== PROTOCOL) waiter?.reject(new Error(OTHER_VERSION));
      else waiter?.resolve(message.result);
    }
  }
}
