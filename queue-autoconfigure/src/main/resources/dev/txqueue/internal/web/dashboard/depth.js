// What the overview and a queue's page share.
import { h } from './dom.js';
import { duration, plural, rate, shortDuration, words } from './format.js';
import { nothing, stored, storedLines } from './text.js';
import { address, badge, count, link, relative, tile } from './widgets.js';

export const DEPTHS = ['ready', 'scheduled', 'blocked', 'running', 'dead'];

const MAX_FINDINGS_UNFOLDED = 4;

const RATES_LAG_SECONDS = 15;

const HINTS = {
  ready: 'Waiting for a worker',
  scheduled: 'Delayed, or to retry',
  blocked: 'Behind a key or group',
  running: 'Leased by a node',
  dead: 'Set aside',
};

export const depthAddress = (state, queue) =>
  state === 'dead' ? address('dead-letters', { queue }) : address('messages', { queue, state });

export const age = seconds => (seconds < 1 ? '<1s' : duration(seconds));

/** The sum of these queues by state. Its links lead to one queue, if that is named. */
export function tiles(queues, queue) {
  const sum = state => queues.reduce((total, each) => total + each[state], 0);
  const capped = state => queues.some(each => each.cappedStates.includes(state));
  const [oldest] = queues.filter(each => each.ready > 0).sort((a, b) => b.oldestReadySeconds - a.oldestReadySeconds);
  return h(
    'div.tiles',
    DEPTHS.map(state =>
      tile(state === 'dead' ? 'Dead letters' : words(state), count(sum(state), capped(state)), {
        tone: sum(state) > 0 ? state : 'plain',
        href: depthAddress(state, queue),
        hint: HINTS[state],
      }),
    ),
    tile('Oldest waiting', oldest ? age(oldest.oldestReadySeconds) : '–', {
      hint: oldest ? ['In ', stored(oldest.name)] : 'Nothing is ready',
    }),
  );
}

/** Each is [label, what it means, the queue's figure or false]. */
export const PACE = [
  [
    'Rate',
    'Acknowledged or dead, in the last minute',
    ({ endedPerSecond: ended }) => (ended === null ? 'Unknown' : ended > 0 && `${rate(ended)}/s`),
  ],
  ['Handler time', 'The mean call, in the last minute', ({ handlerSeconds: mean }) => mean != null && shortDuration(mean)],
  ['Backlog gone', 'Ready and blocked, at this rate', backlogGone],
].map(([label, hint, figure]) => [label, hint, queue => figure(queue) || nothing()]);

function backlogGone({ drainSeconds, ready, blocked, cappedStates, paused, endedPerSecond, oldestReadySeconds }) {
  if (drainSeconds != null) {
    return `In ${cappedStates.some(state => state === 'ready' || state === 'blocked') ? 'over ' : ''}${age(drainSeconds)}`;
  }
  // The rates lag behind the counts by a few seconds.
  const stuck = paused ? ready + blocked > 0 : endedPerSecond !== null && oldestReadySeconds > RATES_LAG_SECONDS;
  return stuck && 'Not shrinking';
}

export function status(queue) {
  if (queue.paused) return badge('blocked', queue.pausedUntil ? ['Resumes ', relative(queue.pausedUntil)] : 'Paused');
  return queue.nodes === 0 && badge('plain', 'No listener');
}

/** Counts are cached, for longer where they are slow to take. */
export const counted = queue => queue?.countedAt && ['. Counted ', relative(queue.countedAt)];

/** But for outages, which are at the top of every page. */
export function findings(all) {
  const found = all.filter(({ outage }) => !outage).map(finding);
  const folded = found.splice(MAX_FINDINGS_UNFOLDED);
  return [
    found.length > 0 && h('ul.findings', { 'aria-label': 'Findings' }, found),
    folded.length > 0 && h('details.more', h('summary', plural(folded.length, 'more finding')), h('ul.findings', folded)),
  ];
}

const finding = ({ kind, queue, text, error }) =>
  h(
    'li.blocked',
    h('strong', words(kind)),
    h('p', stored(text), error && [': ', storedLines(error.trim())]),
    queue &&
      (kind === 'held-key'
        ? link('dead-letters', { queue }, 'Show dead letters')
        : link('queue', { name: queue }, 'Show queue')),
  );
