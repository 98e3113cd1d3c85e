/** A number as a person would write it, for display only. */
export function rounded(value: number, digits = 4): string {
  return String(Number(value.toPrecision(digits)));
}

/** Reads a decimal. An empty box is an error, not zero. */
export function parseNumber(what: string, text: string): number {
  const value = text.trim() === "" ? NaN : Number(text.replace("−", "-"));
  if (!Number.isFinite(value)) throw new Error(`${what} must be a number, not '${text}'`);
  return value;
}
