// A workflow's records in the order of time, each with its failed attempts.
import { may, now } from './api.js';
import { h } from './dom.js';
import { clock, date, duration, number, plural, words } from './format.js';
import { toggle } from './payload.js';
import { abridged, stored, storedLines } from './text.js';
import { badge, card, note, withheld } from './widgets.js';

const MAX_UNFOLDED = 100;
const TONES = { waiting: 'scheduled', retrying: 'blocked', done: 'done', 'timed-out': 'blocked', failed: 'dead' };
const KINDS = { 'call-all': 'Calls', attempt: 'Outside any step' };
const MAX_FAILURES = 3;
/** Of 100, so that the shortest step can be seen beside a wait of days. */
const MIN_WIDTH = 0.8;

export const stateBadge = state => badge(TONES[state], words(state));

export const recordName = ({ name, occurrence }) => [stored(name), occurrence > 1 && h('span.faint', ` (${occurrence})`)];

export function timeline({ records = [] }, { deliveries, state }, choices) {
  if (records.length === 0 && !deliveries.some(({ step }) => step)) return null;
  const all = withFailures(records, deliveries, state)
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

/** A step that has only failed so far has no record, and a failure between steps is an entry of its own. */
function withFailures(records, deliveries, messageState) {
  const entries = records.map(record => ({ ...record, failures: [] }));
  const byName = Map.groupBy(entries, ({ name }) => name);
  for (const failure of deliveries.filter(({ failed }) => failed)) {
    const { step: name, startedAt, endedAt, error } = failure;
    if (name === null) {
      entries.push({ kind: 'attempt', state: 'failed', beganAt: endedAt, endedAt, error, failures: [] });
      continue;
    }
    const uses = byName.get(name) ?? byName.set(name, []).get(name);
    // A step that gives up is recorded just before its attempt ends.
    const outlasts = use => !use.endedAt || Date.parse(use.endedAt) >= Date.parse(use.state === 'failed' ? startedAt : endedAt);
    let owner = uses.find(outlasts);
    if (!owner) {
      const state = ['dead', 'done'].includes(messageState) ? 'failed' : 'retrying';
      owner = { kind: 'step', state, name, occurrence: uses.length + 1, beganAt: endedAt, error: null, failures: [] };
      uses.push(owner);
      entries.push(owner);
    }
    owner.failures.push(failure);
    if (Date.parse(endedAt) < Date.parse(owner.beganAt)) owner.beganAt = endedAt;
  }
  return entries;
}

const headline = error => abridged(error.match(/^\s*[^\n]*/)[0]);

const failureList = failures =>
  h(
    'ol.failures',
    failures.slice(-MAX_FAILURES).map(({ endedAt, error }) =>
      h('li', h('time.faint', { datetime: endedAt, title: date(endedAt) }, clock(endedAt)), ' ', error === null ? 'Failed' : headline(error)),
    ),
  );

function step(entry, place) {
  const { kind, state, name, occurrence, beganAt, endedAt, from, to, calls, result, error, failures } = entry;
  const isAttempt = kind === 'attempt';
  const took = !isAttempt && duration((to - from) / 1000) + (endedAt ? '' : ' so far');
  const failed = failures.length > 0 && plural(failures.length, 'failed attempt');
  const facts = [KINDS[kind] ?? words(kind), calls > 1 && plural(calls, 'message'), date(beganAt), took, failed];
  const bar = { x: place(from), width: Math.max(place(to) - place(from), 0) + MIN_WIDTH, height: 1 };
  return h(
    `li.${TONES[state]}`,
    { 'data-key': isAttempt ? beganAt : `${occurrence} ${name}` },
    h('header', h('strong', isAttempt ? 'An attempt' : recordName(entry)), ' ', stateBadge(state)),
    h('svg', { viewBox: '0 0 100 1', preserveAspectRatio: 'none', 'aria-hidden': 'true' }, h('rect', bar)),
    h('small', facts.filter(Boolean).join(' · ')),
    failures.length > 0 && failureList(failures),
    result != null && h('pre.outcome', { tabindex: 0 }, storedLines(result)),
    error !== null && h('p.error', isAttempt ? headline(error) : storedLines(error)),
  );
}
