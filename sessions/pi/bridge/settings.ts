// Pi gives up on the lock of a settings file after 200 ms and starts without that file: on another
// model, and without the user's extensions. It tells only the screen.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";

/** Returns the path of a sound settings file that this Pi has not loaded, or "". */
export function unreadSettings(pi: ExtensionAPI, ctx: ExtensionContext): string {
  const loaded = pi.getSettings();
  const folders = ctx.isProjectTrusted() ? [getAgentDir(), join(ctx.cwd, ".pi")] : [getAgentDir()];
  const paths = folders.map((folder) => join(folder, "settings.json"));
  // Any Pi that starts may have written lastChangelogVersion since.
  return paths.find((path) => keys(path).some((key) => !(key in loaded) && key !== "lastChangelogVersion")) ?? "";
}

function keys(path: string): string[] {
  try {
    // Pi renames old keys as it loads them.
    return Object.keys(SettingsManager.inMemory(JSON.parse(readFileSync(path, "utf8").trim())).getGlobalSettings());
  } catch {
    return []; // there is none, or Pi has warned of it in the lead too
  }
}
