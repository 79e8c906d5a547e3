// What the overview and a queue's page share.
import { h } from './dom.js';
import { duration, words } from './format.js';
import { address, badge, count, link, relative, stored, tile } from './widgets.js';

export const DEPTHS = ['ready', 'scheduled', 'blocked', 'running', 'dead'];

const HINTS = {
  ready: 'Waiting for a worker',
  scheduled: 'Delayed, or to be retried',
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
  const capped = state => state !== 'running' && queues.some(each => each.capped && each[state] > 0);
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
      hint: oldest ? ['In ', stored(oldest.name)] : 'Nothing is waiting',
    }),
  );
}

export function status(queue) {
  if (queue.paused) return badge('blocked', queue.pausedUntil ? ['Resumes ', relative(queue.pausedUntil)] : 'Paused');
  return queue.nodes === 0 && badge('plain', 'No listener');
}

export function findings(found) {
  return (
    found.length > 0 &&
    h(
      'ul.findings',
      { 'aria-label': 'Findings' },
      found.map(({ kind, outage, queue, text, error }) =>
        h(
          outage ? 'li.dead' : 'li.blocked',
          h('strong', words(kind)),
          h('p', stored(error ? `${text}: ${error}` : text)),
          queue &&
            (kind === 'held-key'
              ? link('dead-letters', { queue }, 'Show dead letters')
              : link('queue', { name: queue }, 'Show queue')),
        ),
      ),
    )
  );
}
