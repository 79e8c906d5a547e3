// The overview's table of queues, which may run to hundreds.
import { pauseOrResume } from './actions.js';
import { may } from './api.js';
import { DEPTHS, PACE, age, depthAddress, status } from './depth.js';
import { h, patch } from './dom.js';
import { number, words } from './format.js';
import { nothing } from './text.js';
import { address, count, empty, field, input, queueLink, select, table, valuesOf } from './widgets.js';

const MAX_ROWS = 50;
const LONG_WAIT_SECONDS = 60;

/** Each is [label, weight], and the heaviest come first. Those that weigh the same stay in the order of their names. */
const ORDERS = new Map([
  ['', ['Trouble first', trouble]],
  ['name', ['Name', () => 0]],
  ...DEPTHS.map(state => [state, [`Most ${state}`, queue => queue[state]]]),
  ['waiting', ['Longest wait', queue => queue.oldestReadySeconds]],
  ['rate', ['Highest rate', queue => queue.endedPerSecond ?? 0]],
  ['handler', ['Slowest handler', queue => queue.handlerSeconds ?? 0]],
]);

function trouble(queue, findings) {
  return [
    queue.ready > 0 && (queue.nodes === 0 || queue.oldestReadySeconds > LONG_WAIT_SECONDS),
    queue.paused,
    queue.dead > 0,
    findings.some(finding => finding.queue === queue.name),
  ].lastIndexOf(true);
}

/** The reader's choices go into the values and the address, so that they last through a refresh and Back. */
export function queueList(queues, findings, values) {
  function choose(choices) {
    history.replaceState(history.state, '', address('', Object.assign(values, choices)));
    patch(document.querySelector('.queues'), [...queueList(queues, findings, values).childNodes]);
  }
  const [, weight] = ORDERS.get(values.order) ?? ORDERS.get('');
  const wanted = (values.find ?? '').toLowerCase();
  const matching = queues
    .filter(({ name }) => name.toLowerCase().includes(wanted))
    .sort((a, b) => weight(b, findings) - weight(a, findings));
  const shown = values.all ? matching : matching.slice(0, MAX_ROWS);
  const orders = [...ORDERS].map(([order, [label]]) => [order, label]);
  return h(
    'section.queues.card',
    { 'aria-label': 'Queues' },
    h(
      'header',
      h('h2', 'Queues'),
      h(
        'form.filters',
        { oninput: event => choose(valuesOf(event.currentTarget)), onsubmit: event => event.preventDefault() },
        field('Find a queue', input('find', values.find, { placeholder: 'Part of its name' })),
        field('Order', select('order', values.order, orders)),
      ),
    ),
    shown.length > 0
      ? queueTable(shown)
      : empty(wanted ? 'No queue matches' : 'No queues yet', 'A queue appears once it has a listener or a message.'),
    shown.length < matching.length &&
      h(
        'footer',
        h('span', `The first ${MAX_ROWS}`),
        h('button', { onclick: () => choose({ all: 'yes' }) }, `Show all ${number(matching.length)}`),
      ),
  );
}

function queueTable(queues) {
  const depth = state => queue =>
    queue[state] === 0
      ? h('span.none', '0')
      : h(
          `a.depth.${state}`,
          { href: depthAddress(state, queue.name) },
          count(queue[state], queue.cappedStates.includes(state)),
        );
  return table(queues, queue => queue.name, [
    ['Queue', queue => [queueLink(queue.name), ' ', status(queue)], 'lead'],
    ...DEPTHS.map(state => [words(state), depth(state), 'number']),
    ['Oldest waiting', queue => (queue.ready > 0 ? age(queue.oldestReadySeconds) : nothing()), 'number'],
    ['Longest running', queue => (queue.running > 0 ? age(queue.oldestRunningSeconds) : nothing()), 'number'],
    ...PACE.map(([label, , figure]) => [label, figure, 'number']),
    may('act') && ['Actions', queue => pauseOrResume(queue, true), 'buttons'],
  ]);
}
