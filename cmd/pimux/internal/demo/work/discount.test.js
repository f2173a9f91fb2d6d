import assert from "node:assert/strict";
import { test } from "node:test";
import { checkout } from "../src/cart.js";

const cart = (price) => [{ price, quantity: 1 }];

test("SAVE10 takes 10% off, rounded down to a cent", () => {
  assert.equal(checkout(cart(1999), "SAVE10").discount, 199);
});

test("a code is read in any letter case", () => {
  assert.equal(checkout(cart(2000), " fiveoff ").discount, 500);
});

test("a discount never exceeds the subtotal", () => {
  assert.equal(checkout(cart(300), "FIVEOFF").discount, 300);
});

test("a discount does not cost the free shipping", () => {
  assert.equal(checkout(cart(5000), "SAVE10").total, 4500);
});

test("an unknown code is refused by name", () => {
  assert.throws(() => checkout(cart(2000), "BOGUS"), /BOGUS/);
});
