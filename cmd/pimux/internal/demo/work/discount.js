const CODES = new Map([
  ["SAVE10", (subtotal) => Math.floor(subtotal / 10)],
  ["FIVEOFF", () => 500],
]);

/** Returns the cents that a code takes off a subtotal. */
export function discountFor(code, subtotal) {
  if (code === undefined) return 0;
  const rule = CODES.get(code.trim().toUpperCase());
  if (!rule) throw new RangeError(`Unknown discount code: ${code}`);
  return rule(subtotal);
}
