// The program that runs a .dwf.ts script in a pane. Node strips the types itself and keeps the
// lines, so an error names the script's own.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { registerHooks } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Connection } from "./connection.ts";
import { type Call, createRun, type ScriptSetup } from "./script-context.ts";

const token = process.env.PIMUX_TOKEN ?? "";
delete process.env.PIMUX_TOKEN;
const server = new Connection(process.env.PIMUX_SOCKET ?? "");
const call: Call = (method, params) => server.call(`script.${method}`, { token, ...params });

/** Loads TypeScript as modules wherever it lies, and of a project's files only what was trusted. */
function guardImports({ trusted }: ScriptSetup): void {
  const allowed = new Map(Object.entries(trusted ?? {}).map(([path, source]) => [realpathSync(path), source]));
  registerHooks({
    resolve(specifier, context, next) {
      if (!specifier.startsWith(".") || !context.parentURL?.endsWith(".ts")) return next(specifier, context);
      const spellings = [specifier, `${specifier}.ts`, specifier.replace(/\.js$/, ".ts"), `${specifier}.js`];
      return next(spellings.find((path) => existsSync(new URL(path, context.parentURL))) ?? specifier, context);
    },
    load(url, context, next) {
      if (!url.startsWith("file:") || url.includes("/node_modules/") || url.endsWith(".json"))
        return next(url, context);
      const path = fileURLToPath(url);
      const typed = /\.m?ts$/.test(path);
      if (!trusted && !typed) return next(url, context);
      const source = trusted ? allowed.get(path) : readFileSync(path, "utf8");
      if (source === undefined)
        throw new Error(`${path} is not trusted: put it beside the script, and run \`pimux trust\``);
      return { format: typed ? "module-typescript" : "module", source, shortCircuit: true };
    },
  });
}

/** An error with the frames that are the script's, and none of Node's or of this program's. */
function describe(error: unknown): string {
  const here = new URL(".", import.meta.url).href;
  const lines = (error instanceof Error && error.stack ? error.stack : `The script threw ${String(error)}`).split("\n");
  const own = lines.filter(
    (line) => !/^\s+at /.test(line) || !(line.includes(here) || /node:|<anonymous>|\(index \d/.test(line)),
  );
  return own.join("\n").replaceAll("file://", "").replaceAll(`${process.cwd()}/`, "").slice(0, 4000);
}

async function end(params: { text?: string; error?: string }): Promise<never> {
  console.log(params.error ?? "\nDone.");
  await call("end", params).catch(() => {}); // it has been stopped already
  process.exit(params.error ? 1 : 0);
}

async function main(): Promise<void> {
  const stop = new AbortController();
  server.onClose = () => process.exit(1);
  process.once("SIGHUP", () => {
    stop.abort();
    setImmediate(() => process.exit(1));
  });
  const setup = await call<ScriptSetup>("load", {});
  guardImports(setup);
  const script = (await import(pathToFileURL(setup.path).href)) as { default?: unknown };
  if (typeof script.default !== "function")
    throw new Error(`${setup.path} must export a default async function of ctx`);
  const run = createRun(setup, call, stop.signal);
  await script.default(run.ctx);
  const result = await run.finish();
  await end({ text: result ? readFileSync(result, "utf8") : "" });
}

process.on("uncaughtException", (error) => void end({ error: describe(error) }));
main().catch((error: unknown) => end({ error: describe(error) }));
