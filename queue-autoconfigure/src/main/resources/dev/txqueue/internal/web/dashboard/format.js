const WHOLE = new Intl.NumberFormat('en');
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const DATE = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'long', hourCycle: 'h23' });
const CLOCK = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' });
const UNITS = [
  ['d', 86400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
];

export const number = value => WHOLE.format(value);
export const rate = value => COMPACT.format(Math.round(value * 100) / 100);
export const date = time => DATE.format(new Date(time));
export const clock = time => CLOCK.format(new Date(time));
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** 'retries-exhausted' is 'Retries exhausted'. */
export const words = word => word[0].toUpperCase() + word.slice(1).replaceAll('-', ' ');

/** The two largest units, as in '3h 20m'. */
export function duration(seconds) {
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  if (first < 0) return `${Math.round(Math.max(seconds, 0) * 1000)}ms`;
  const [[unit, size], [smallUnit, smallSize] = []] = UNITS.slice(first);
  const rest = Math.floor((seconds % size) / smallSize);
  return `${Math.floor(seconds / size)}${unit}${rest ? ` ${rest}${smallUnit}` : ''}`;
}
