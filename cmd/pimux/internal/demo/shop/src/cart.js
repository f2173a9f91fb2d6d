const SHIPPING = 495;
const FREE_SHIPPING_FROM = 5000;

/** Prices a cart of { price, quantity } items. */
export function checkout(items) {
  const subtotal = items.reduce((sum, item) => sum + item.price * item.quantity, 0);
  const shipping = subtotal >= FREE_SHIPPING_FROM ? 0 : SHIPPING;
  return { subtotal, shipping, total: subtotal + shipping };
}
