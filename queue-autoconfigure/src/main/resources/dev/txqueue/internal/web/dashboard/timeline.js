// A workflow's records and its failed attempts, in the order of time.
import { may, now } from './api.js';
import { h } from './dom.js';
import { date, duration, number, plural, words } from './format.js';
import { toggle } from './payload.js';
import { abridged, stored, storedLines } from './text.js';
import { badge, card, note, withheld } from './widgets.js';

const MAX_UNFOLDED = 100;
const TONES = { waiting: 'scheduled', done: 'done', 'timed-out': 'blocked', failed: 'dead' };
const KINDS = { 'call-all': 'Calls', attempt: 'Its trace is under Attempts' };
/** Of 100, so that the shortest step can be seen beside a wait of days. */
const MIN_WIDTH = 0.8;

export const stateBadge = state => badge(TONES[state], words(state));

export const recordName = ({ name, occurrence }) => [stored(name), occurrence > 1 && h('span.faint', ` (${occurrence})`)];

export function timeline({ records }, { deliveries }, choices) {
  if (records.length === 0) return null;
  const failures = deliveries
    .filter(({ failed }) => failed)
    .map(({ endedAt, error }) => ({ kind: 'attempt', state: 'failed', beganAt: endedAt, endedAt, error }));
  const all = [...records, ...failures]
    .map(entry => ({ ...entry, from: Date.parse(entry.beganAt), to: entry.endedAt ? Date.parse(entry.endedAt) : now() }))
    .sort((a, b) => a.from - b.from);
  const shown = choices.whole ? all : all.slice(-MAX_UNFOLDED);
  const start = shown[0].from;
  const span = Math.max(...shown.map(({ to }) => to - start), 1);
  const place = time => ((time - start) / span) * (100 - MIN_WIDTH);
  return card(
    'Steps',
    all.length > MAX_UNFOLDED && toggle(choices, 'whole', 'Show all'),
    shown.length < all.length && note(`The last ${MAX_UNFOLDED} of ${number(all.length)}.`),
    h('ol.timeline', shown.map(entry => step(entry, place))),
    !may('payloads') && h('footer', h('span', 'Results and errors: ', withheld())),
  );
}

function step(entry, place) {
  const { kind, state, name, occurrence, beganAt, from, to, calls, result, error } = entry;
  const isAttempt = kind === 'attempt';
  const took = !isAttempt && duration((to - from) / 1000) + (state === 'waiting' ? ' so far' : '');
  const facts = [KINDS[kind] ?? words(kind), calls > 1 && plural(calls, 'message'), date(beganAt), took];
  const bar = { x: place(from), width: Math.max(place(to) - place(from), 0) + MIN_WIDTH, height: 1 };
  return h(
    `li.${TONES[state]}`,
    { 'data-key': isAttempt ? beganAt : `${occurrence} ${name}` },
    h('header', h('strong', isAttempt ? 'An attempt' : recordName(entry)), ' ', stateBadge(state)),
    h('svg', { viewBox: '0 0 100 1', preserveAspectRatio: 'none', 'aria-hidden': 'true' }, h('rect', bar)),
    h('small', facts.filter(Boolean).join(' · ')),
    result != null && h('pre.outcome', { tabindex: 0 }, storedLines(result)),
    error !== null && h('p.error', isAttempt ? abridged(error.match(/^\s*[^\n]*/)[0]) : storedLines(error)),
  );
}
