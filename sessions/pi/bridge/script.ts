// The program that runs a .dwf.ts script in a pane. It loads the script with jiti, as pi-crew does,
// or else lets Node strip the types. Both keep the lines, so an error names the script's own.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire, registerHooks } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Connection } from "./connection.ts";
import { type Call, createRun, type ScriptSetup } from "./script-context.ts";

const token = process.env.PIMUX_TOKEN ?? "";
delete process.env.PIMUX_TOKEN;
const server = new Connection(process.env.PIMUX_SOCKET ?? "");
const call: Call = (method, params) => server.call(`script.${method}`, { token, ...params });

/** The part of jiti's API that is used here. */
type CreateJiti = (
  parent: string,
  options: object,
) => { import(path: string): Promise<unknown>; transform(file: { source: string; filename: string }): string };

/** Pi's own copy of jiti. It is out of reach if `pi` is a wrapper or a compiled program. */
function findJiti(): CreateJiti | undefined {
  try {
    return createRequire(realpathSync(process.argv[2] ?? ""))("jiti").createJiti;
  } catch {
    return undefined;
  }
}

/** Loads the script, and of a project's files only what was trusted, as it was then. */
function load({ path, trusted }: ScriptSetup): Promise<unknown> {
  const allowed = new Map(Object.entries(trusted ?? {}).map(([file, source]) => [realpathSync(file), source]));
  const read = (file: string): string => {
    const free = !trusted || file.includes("/node_modules/") || file.endsWith(".json");
    const source = free ? readFileSync(file, "utf8") : allowed.get(realpathSync(file));
    if (source === undefined)
      throw new Error(`${file} is not trusted: put it beside the script, and run \`pimux trust\``);
    return source;
  };
  const createJiti = findJiti();
  registerHooks({
    resolve(specifier, context, next) {
      if (!specifier.startsWith(".") || !context.parentURL?.endsWith(".ts")) return next(specifier, context);
      const spellings = [specifier, `${specifier}.ts`, specifier.replace(/\.js$/, ".ts"), `${specifier}.js`];
      return next(spellings.find((path) => existsSync(new URL(path, context.parentURL))) ?? specifier, context);
    },
    load(url, context, next) {
      if (!url.startsWith("file:") || url.includes("/node_modules/")) return next(url, context);
      const source = read(fileURLToPath(url));
      return /\.m?ts$/.test(url)
        ? { format: "module-typescript", source, shortCircuit: true }
        : { ...next(url, context), source };
    },
  });
  if (!createJiti) return import(pathToFileURL(path).href);
  const plain = createJiti(path, { fsCache: false });
  const transform = (file: { filename: string }) => ({
    code: plain.transform({ ...file, source: read(file.filename) }),
  });
  return createJiti(path, { fsCache: false, tryNative: false, transform }).import(path);
}

/** An error with the frames that are the script's, and none of Node's or of this program's. */
function describe(error: unknown): string {
  const here = new URL(".", import.meta.url).href;
  const lines = (error instanceof Error && error.stack ? error.stack : `The script threw ${String(error)}`).split("\n");
  const own = lines.filter(
    (line) => !/^\s+at /.test(line) || !(line.includes(here) || /node:|\/jiti\/|\(<anonymous>\)|\(index \d/.test(line)),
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
  const script = (await load(setup)) as { default?: unknown };
  const entry = script.default ?? script;
  if (typeof entry !== "function") throw new Error(`${setup.path} must export a default async function of ctx`);
  const run = createRun(setup, call, stop.signal);
  await entry(run.ctx);
  const result = await run.finish();
  await end({ text: result ? readFileSync(result, "utf8") : "" });
}

process.on("uncaughtException", (error) => void end({ error: describe(error) }));
main().catch((error: unknown) => end({ error: describe(error) }));
