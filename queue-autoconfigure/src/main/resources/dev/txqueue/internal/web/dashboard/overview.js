import { send, unsubscribe } from './actions.js';
import { get, may, now } from './api.js';
import { charts, windowOf } from './charts.js';
import { DEPTHS, counted, findings, tiles } from './depth.js';
import { h } from './dom.js';
import { number, plural } from './format.js';
import { queueList } from './queue-list.js';
import { scheduleTable } from './schedules.js';
import { stored } from './text.js';
import { badge, card, empty, heading, link, queueLink, relative, table } from './widgets.js';

const MAX_CHIPS = 20;
const MAX_SCHEDULES = 5;
/** A running node confirms its subscriptions every ten minutes. */
const CONFIRMED_WITHIN = 11 * 60_000;

/** The queues and topics behind dead-letter listeners are shown only when they have something to tell. */
const isOwn = name => name.startsWith('txqueue.');

export default values => ({
  title: 'Overview',
  section: 'overview',
  interval: 3000,
  keepsScroll: true,
  // One request at a time, so that an open page takes at most one of the node's connections.
  async draw() {
    const found = (await get('findings')).findings;
    const queues = (await get('queues')).queues.filter(
      queue => !isOwn(queue.name) || queue.paused || DEPTHS.some(state => queue[state] > 0),
    );
    const throughput = await get('throughput', { window: windowOf(values) });
    const { nodes } = await get('nodes');
    const subscriptions = (await get('subscriptions')).subscriptions.filter(
      each => !isOwn(each.topic) || each.abandoned,
    );
    const { schedules, next } = await get('schedules', { limit: MAX_SCHEDULES });
    return [
      heading(
        'Overview',
        [`${plural(queues.length, 'queue')} on ${plural(nodes.length, 'live node')}`, counted(queues[0])],
        send(),
      ),
      findings(found),
      tiles(queues),
      charts(throughput, '', values),
      queueList(queues, found, values),
      h(
        'div.pair',
        card('Topics', null, topicTable(subscriptions, nodes)),
        card(
          'Schedules',
          next && link('schedules', {}, 'Show all'),
          schedules.length > 0
            ? scheduleTable(schedules, true)
            : empty('No schedules', 'A listener or Destination.schedule declares one.'),
        ),
      ),
      card('Nodes', null, nodeTable(nodes)),
    ];
  },
});

function served({ queue, servedAt, abandoned }, nodes) {
  const listening = nodes.filter(({ queues }) => queues.includes(queue)).length;
  if (listening > 0 && now() - Date.parse(servedAt) < CONFIRMED_WITHIN) return `By ${plural(listening, 'live node')}`;
  return [badge('blocked', abandoned ? 'Abandoned' : 'By no node'), h('small', 'Last confirmed ', relative(servedAt))];
}

function topicTable(subscriptions, nodes) {
  if (subscriptions.length === 0) return empty('No subscriptions', 'A listener with a topic subscribes its queue.');
  return table(subscriptions, ({ topic, queue }) => JSON.stringify([topic, queue]), [
    ['Topic', ({ topic }) => stored(topic), 'lead'],
    ['Subscribed queue', ({ queue }) => queueLink(queue)],
    ['Served', subscription => served(subscription, nodes)],
    may('act') && ['Actions', unsubscribe, 'buttons'],
  ]);
}

function nodeTable(nodes) {
  if (nodes.length === 0) return empty('No live nodes', 'No node has sent a heartbeat lately.');
  return table(nodes, ({ name }) => name, [
    ['Node', ({ name }) => h('code', stored(name)), 'lead'],
    ['Started', ({ startedAt }) => relative(startedAt)],
    ['Heartbeat', ({ seenAt }) => relative(seenAt)],
    ['Listens to', ({ queues }) => (queues.length > 0 ? chips(queues) : 'Nothing: it only sends'), 'wide'],
  ]);
}

function chips(queues) {
  const names = queues.filter(name => !isOwn(name));
  const more = names.splice(MAX_CHIPS).length;
  return h('div.chips', names.map(queueLink), more > 0 && h('small', `and ${number(more)} more`));
}
