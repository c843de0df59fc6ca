const STEPS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
] as const;

export function duration(ms: number): string {
  const [unit, size] = STEPS.find((step) => ms >= step[1]) ?? ["s", 1000];
  return `${Math.max(0, Math.floor(ms / size))}${unit}`;
}

export function age(time: string, now = Date.now()): string {
  return duration(now - Date.parse(time));
}

export function count(number: number): string {
  if (number < 10_000) return String(number);
  return number < 1_000_000 ? `${Math.round(number / 1000)}k` : `${(number / 1_000_000).toFixed(1)}M`;
}

export function dollars(cost: number | undefined): string {
  return cost === undefined ? "-" : `$${cost.toFixed(2)}`;
}

export function spent({ tokens, costUsd }: { tokens: number; costUsd: number | undefined }): string {
  return `${costUsd === undefined ? "" : `${dollars(costUsd)}, `}${count(tokens)} tokens`;
}

export function plural(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
