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

/** A handler may take far less than a millisecond. */
export const shortDuration = seconds =>
  seconds >= 60 ? duration(seconds) : seconds >= 0.9995 ? `${rate(seconds)}s` : `${rate(Math.max(seconds * 1000, 0.01))}ms`;

/** 'PT36H0.5S', as Java writes a duration, is '1d 12h 500ms'. Nothing is rounded away. */
export function isoDuration(text) {
  const [, hours = 0, minutes = 0, seconds = 0, fraction = 0] = text.match(/^PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(\.\d+)?S)?$/) ?? [];
  const parts = { d: Math.floor(hours / 24), h: hours % 24, m: +minutes, s: +seconds, ms: Math.round(fraction * 1e9) / 1e6 };
  return Object.entries(parts).flatMap(([unit, value]) => (value ? value + unit : [])).join(' ') || text;
}

/** The two largest units, as in '3h 20m'. */
export function duration(seconds) {
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  if (first < 0) return `${Math.round(Math.max(seconds, 0) * 1000)}ms`;
  const [[unit, size], [smallUnit, smallSize] = []] = UNITS.slice(first);
  const rest = Math.floor((seconds % size) / smallSize);
  return `${Math.floor(seconds / size)}${unit}${rest ? ` ${rest}${smallUnit}` : ''}`;
}
