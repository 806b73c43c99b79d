export function total(price, count) {
  return price * count;
}
