import assert from "node:assert/strict";
import { test } from "node:test";
import { checkout } from "../src/cart.js";

test("a small order pays for shipping", () => {
  assert.equal(checkout([{ price: 1200, quantity: 2 }]).total, 2895);
});

test("an order of $50 ships free", () => {
  assert.equal(checkout([{ price: 2500, quantity: 2 }]).total, 5000);
});
