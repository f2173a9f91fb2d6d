// The program that runs a .dwf.ts script in a pane. It loads the script with jiti, as pi-crew does,
// or else lets Node strip the types. Both keep the lines, so an error names the script's own.

import { hash } from "node:crypto";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire, registerHooks } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Connection } from "./connection.ts";
import { type Call, createRun } from "./script-context.ts";
import type { ScriptSetup } from "./wire.ts";

const token = process.env.PIMUX_TOKEN ?? "";
delete process.env.PIMUX_TOKEN;
const server = new Connection(process.env.PIMUX_SOCKET ?? "");
const call: Call = (method, params) => server.call(method, { token, ...params });

/** The part of jiti's API that is used here. */
type CreateJiti = (
  parent: string,
  options: object,
) => { import(path: string): Promise<unknown>; transform(file: { source: string; filename: string }): string };

/** What a script borrows from the packages that are installed with Pi. */
interface PiPackages {
  createJiti: CreateJiti;
  /** Modules by the names under which a script imports them. Each is loaded when it is first read. */
  modules: Record<string, unknown>;
  /** The packages' folders, whose files need no trust. */
  dirs: string[];
}

/** They are out of reach if `pi` is a wrapper or a compiled program. */
function findPiPackages(script: string): PiPackages | undefined {
  try {
    const require = createRequire(realpathSync(process.argv[2] ?? ""));
    const modules = {};
    for (const name of ["typebox", "@sinclair/typebox"].filter((name) => !isInstalled(name, script)))
      for (const part of ["", "/value", "/compile"])
        Object.defineProperty(modules, name + part, { enumerable: true, get: () => require(`typebox${part}`) });
    const dirs = ["jiti", "typebox"].map((name) => packageDir(require.resolve(name), name));
    return { createJiti: require("jiti").createJiti, modules, dirs };
  } catch {
    return undefined;
  }
}

function isInstalled(name: string, script: string): boolean {
  const dirs = createRequire(script).resolve.paths(name) ?? [];
  return dirs.some((dir) => existsSync(`${dir}/${name}/package.json`));
}

function packageDir(file: string, name: string): string {
  const folder = `/node_modules/${name}/`;
  return file.slice(0, file.lastIndexOf(folder)) + folder;
}

/** Returns the reader of what a script loads. Of a project's code it gives only what was trusted, as it was then. */
function trustedReader({ trusted, packages = {} }: ScriptSetup): (file: string) => Buffer {
  if (!trusted) return (file) => readFileSync(file);
  const scripts = new Map(Object.entries(trusted).map(([file, source]) => [realpathSync(file), Buffer.from(source)]));
  const verified = (file: string): Buffer => {
    const source = readFileSync(file);
    if (hash("sha256", source) === packages[file] || (file.endsWith(".json") && !packages[file])) return source;
    throw new Error(
      `${file} is not trusted: put it beside the script or import its package by name, and run \`pimux trust\``,
    );
  };
  return (path) => {
    const file = realpathSync(path);
    // A package.json chooses which of the files runs.
    for (let dir = dirname(file); dir !== "/"; dir = dirname(dir))
      if (packages[`${dir}/package.json`]) verified(`${dir}/package.json`);
    return scripts.get(file) ?? verified(file);
  };
}

function load(setup: ScriptSetup): Promise<unknown> {
  const { path } = setup;
  const read = trustedReader(setup);
  const pi = findPiPackages(path);
  const { dlopen } = process;
  process.dlopen = (module, file, ...flags) => {
    read(file); // no hook sees an addon
    dlopen(module, file, ...flags);
  };
  registerHooks({
    resolve(specifier, context, next) {
      if (!specifier.startsWith(".") || !context.parentURL?.endsWith(".ts")) return next(specifier, context);
      const spellings = [specifier, `${specifier}.ts`, specifier.replace(/\.js$/, ".ts"), `${specifier}.js`];
      return next(spellings.find((path) => existsSync(new URL(path, context.parentURL))) ?? specifier, context);
    },
    load(url, context, next) {
      if (!url.startsWith("file:") || pi?.dirs.some((dir) => fileURLToPath(url).startsWith(dir)))
        return next(url, context);
      const source = read(fileURLToPath(url));
      // Given a source, Node would run a CommonJS package with a lesser `require`.
      if (url.includes("/node_modules/")) return next(url, context);
      return /\.m?ts$/.test(url)
        ? { format: "module-typescript", source, shortCircuit: true }
        : { ...next(url, context), source };
    },
  });
  if (!pi) return import(pathToFileURL(path).href);
  const plain = pi.createJiti(path, { fsCache: false });
  const transform = (file: { filename: string }) => ({
    code: plain.transform({ ...file, source: read(file.filename).toString() }),
  });
  return pi.createJiti(path, { fsCache: false, tryNative: false, transform, virtualModules: pi.modules }).import(path);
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
  await call("script.end", params).catch(() => {}); // it has been stopped already
  process.exit(params.error ? 1 : 0);
}

async function main(): Promise<void> {
  const stop = new AbortController();
  server.onClose = () => process.exit(1);
  process.once("SIGHUP", () => {
    stop.abort();
    setImmediate(() => process.exit(1));
  });
  const setup = await call("script.load", {});
  const script = (await load(setup)) as { default?: unknown };
  const entry = script.default ?? script;
  if (typeof entry !== "function") throw new Error(`${setup.path} must export a default async function of ctx`);
  const run = createRun(setup, call, stop.signal);
  await entry(run.ctx);
  await end({ text: await run.finish() });
}

process.on("uncaughtException", (error) => void end({ error: describe(error) }));
main().catch((error: unknown) => end({ error: describe(error) }));
