// Pi checks a call against the tool's schema before it runs the tool. It would refuse some arguments that the server
// understands, and change the meaning of others, as of a 0 for a boolean. So those that do not fit go past it in a
// key of their own. The rest stay where other extensions look for them.

export type Arguments = Record<string, unknown>;

export interface Schema {
  type?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

/** Returns arguments that pass Pi's check unchanged, and from which unwrap gets the model's own. */
export function wrap(schema: Schema, args: unknown): Arguments {
  const entries = Object.entries(args ?? {});
  const checked = Object.fromEntries(entries.filter(([key, value]) => fits(schema.properties?.[key], value)));
  const unchecked = Object.fromEntries(entries.filter(([key]) => !Object.hasOwn(checked, key)));
  for (const key of schema.required ?? []) {
    if (Object.hasOwn(checked, key)) continue;
    checked[key] = schema.properties?.[key]?.type === "array" ? [] : "";
    unchecked[key] ??= null;
  }
  return Object.keys(unchecked).length > 0 ? { ...checked, unchecked } : checked;
}

export function unwrap({ unchecked, ...checked }: Arguments): Arguments {
  return { ...checked, ...(unchecked as Arguments | undefined) };
}

function fits(schema: Schema | undefined, value: unknown): boolean {
  if (!schema || value === null) return false;
  if (Array.isArray(value)) return schema.type === "array" && value.every((item) => fits(schema.items, item));
  if (typeof value !== schema.type) return false;
  if (typeof value !== "object") return schema.enum?.includes(value) ?? true;
  const complete = (schema.required ?? []).every((key) => Object.hasOwn(value, key));
  return complete && Object.entries(value).every(([key, inner]) => fits(schema.properties?.[key], inner));
}
