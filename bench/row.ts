/** One line of the benchmark's table. */
export interface Row {
  work: string;
  measured: string;
  baseline: string;
  ratio: number;
  target: string;
  met: boolean;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((first, second) => first - second);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** The median of each measurement. They take turns, so that a busy moment weighs on all alike. */
export async function interleaved(samples: number, measurements: (() => Promise<number>)[]): Promise<number[]> {
  const values: number[][] = measurements.map(() => []);
  for (let sample = 0; sample < samples; sample++) {
    for (const [index, measure] of measurements.entries()) values[index].push(await measure());
  }
  return values.map(median);
}

export const milliseconds = (value: number) => `${value.toFixed(value < 10 ? 1 : 0)} ms`;

/** A time that may be at most `limit` times its baseline. `against` names the baseline, as in "floor". */
export function timeRow(work: string, measuredMs: number, baselineMs: number, against: string, limit: number): Row {
  const ratio = measuredMs / baselineMs;
  const [measured, baseline] = [milliseconds(measuredMs), `${milliseconds(baselineMs)} ${against}`];
  return { work, measured, baseline, ratio, target: `at most ${limit}x`, met: ratio <= limit };
}

/** A time that may be at most `limitMs`, whatever its baseline. */
export function deadlineRow(
  work: string,
  measuredMs: number,
  baselineMs: number,
  against: string,
  limitMs: number,
): Row {
  const row = timeRow(work, measuredMs, baselineMs, against, limitMs / baselineMs);
  return { ...row, target: `at most ${limitMs / 1000} s` };
}
