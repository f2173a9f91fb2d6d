// The processes that an extension's tool has left running. Such an extension wakes its agent when one ends.

import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";

/** How long an extension gets to wake its agent after a process has ended. Some look only now and then. */
export const WAKE_MS = 5000;

export class Background {
  /** The tool calls under way, and the processes that have started during them. */
  private readonly calls = new Set<string>();
  private readonly started: ChildProcess[] = [];
  private readonly left = new Set<ChildProcess>();
  private readonly changed: () => void;

  constructor(changed: () => void) {
    this.changed = changed;
  }

  /** The command of the newest, or "" if there is none. */
  get command(): string {
    const args = [...this.left].at(-1)?.spawnargs ?? [];
    return (args.at(-2) === "-c" ? args.slice(-1) : args).join(" ").replace(/\s+/g, " ").slice(0, 200);
  }

  callStarted(id: string): void {
    if (this.calls.size === 0) subscribe("child_process", this.spawned);
    this.calls.add(id);
  }

  callEnded(id: string): void {
    // Nothing is left over while a parallel call may be waiting for it.
    if (!this.calls.delete(id) || this.calls.size > 0) return;
    unsubscribe("child_process", this.spawned);
    for (const child of this.started.splice(0)) {
      if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) continue;
      this.left.add(child);
      child.once("exit", () => setTimeout(() => this.drop(child), WAKE_MS).unref());
    }
  }

  /** A new task does not wait for what an earlier one has left. */
  forget(): void {
    this.left.clear();
  }

  private drop(child: ChildProcess): void {
    if (this.left.delete(child)) this.changed();
  }

  private readonly spawned = (message: unknown): void => {
    this.started.push((message as { process: ChildProcess }).process);
  };
}
