// `pimux pi install` puts this file among Pi's extensions. It loads the bridge of the pimux that is
// installed now, so an upgrade needs no new install.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const PIMUX = "pimux";

export default async function load(pi: ExtensionAPI): Promise<void> {
  // A Pi that pimux started has the bridge already. One in its shell needs it to be counted.
  if (process.env.PIMUX_MARK && !(process.env.PIMUX_PARENT && process.env.PI_SESSION_ID)) return;
  const run = async (...args: string[]): Promise<string> => (await promisify(execFile)(PIMUX, args)).stdout;
  try {
    const kit = JSON.parse(await run("pi", "bridge", "--json")) as { bridge: string };
    const bridge = (await import(kit.bridge)) as { default(pi: ExtensionAPI, guest: object): void };
    bridge.default(pi, { ...kit, start: () => run("who") });
  } catch (error) {
    // An extension that throws here would keep Pi from starting.
    pi.on("session_start", (_event, ctx) => {
      ctx.ui.notify(`pimux is not available; run \`pimux pi install\` again. ${String(error)}`, "warning");
    });
  }
}
