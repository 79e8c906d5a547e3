import { pauseOrResume, runSchedule, send, unsubscribe } from './actions.js';
import { get, may } from './api.js';
import { charts, windowOf } from './charts.js';
import { DEPTHS, age, depthAddress, findings, status, tiles } from './depth.js';
import { h } from './dom.js';
import { plural, words } from './format.js';
import { badge, card, count, empty, heading, nothing, queueLink, relative, stored, table } from './widgets.js';

/** The queues and topics behind dead-letter listeners are shown only when they have something to tell. */
const isOwn = name => name.startsWith('txqueue.');

export default values => ({
  title: 'Overview',
  section: 'overview',
  interval: 3000,
  // One request at a time, so that an open page takes at most one of the node's connections.
  async draw() {
    const found = (await get('findings')).findings;
    if (found.some(({ kind }) => kind === 'database-down')) return [heading('Overview'), findings(found)];
    const queues = (await get('queues')).queues.filter(
      queue => !isOwn(queue.name) || queue.paused || DEPTHS.some(state => queue[state] > 0),
    );
    const throughput = await get('throughput', { window: windowOf(values) });
    const { nodes } = await get('nodes');
    const subscriptions = (await get('subscriptions')).subscriptions.filter(
      each => !isOwn(each.topic) || each.abandoned,
    );
    const { schedules } = await get('schedules');
    return [
      heading('Overview', `${plural(queues.length, 'queue')} on ${plural(nodes.length, 'live node')}`, send()),
      findings(found),
      tiles(queues),
      charts(throughput, '', values),
      card('Queues', null, queueTable(queues)),
      h('div.pair', card('Topics', null, topicTable(subscriptions)), card('Schedules', null, scheduleTable(schedules))),
      card('Nodes', null, nodeTable(nodes)),
    ];
  },
});

function queueTable(queues) {
  if (queues.length === 0) return empty('No queues yet', 'A queue appears once it has a listener or a message.');
  const depth = state => queue =>
    queue[state] === 0
      ? h('span.none', '0')
      : h(
          `a.depth.${state}`,
          { href: depthAddress(state, queue.name) },
          count(queue[state], queue.capped && state !== 'running'),
        );
  return table(queues, queue => queue.name, [
    ['Queue', queue => [queueLink(queue.name), ' ', status(queue)], 'lead'],
    ...DEPTHS.map(state => [words(state), depth(state), 'number']),
    ['Oldest waiting', queue => (queue.ready > 0 ? age(queue.oldestReadySeconds) : nothing()), 'number'],
    ['Longest running', queue => (queue.running > 0 ? age(queue.oldestRunningSeconds) : nothing()), 'number'],
    may('act') && ['Actions', pauseOrResume, 'buttons'],
  ]);
}

function topicTable(subscriptions) {
  if (subscriptions.length === 0) return empty('No subscriptions', 'A listener with a topic subscribes its queue.');
  return table(subscriptions, ({ topic, queue }) => JSON.stringify([topic, queue]), [
    ['Topic', ({ topic }) => stored(topic), 'lead'],
    ['Subscribed queue', ({ queue }) => queueLink(queue)],
    ['Last served', ({ servedAt, abandoned }) => [relative(servedAt), ' ', abandoned && badge('blocked', 'Abandoned')]],
    may('act') && ['Actions', unsubscribe, 'buttons'],
  ]);
}

function scheduleTable(schedules) {
  if (schedules.length === 0) return empty('No schedules', 'A listener with a cron expression declares one.');
  return table(schedules, ({ queue }) => queue, [
    ['Queue', ({ queue }) => queueLink(queue), 'lead'],
    ['Cron', ({ expression, zone }) => [h('code', stored(expression)), h('small', stored(zone))]],
    ['Next run', ({ active, nextRunAt }) => (active ? relative(nextRunAt) : badge('plain', 'No live node'))],
    may('act') && ['Actions', ({ queue }) => runSchedule(queue), 'buttons'],
  ]);
}

function nodeTable(nodes) {
  if (nodes.length === 0) return empty('No live nodes', 'No node has sent a heartbeat lately.');
  return table(nodes, ({ name }) => name, [
    ['Node', ({ name }) => h('code', stored(name)), 'lead'],
    ['Started', ({ startedAt }) => relative(startedAt)],
    ['Heartbeat', ({ seenAt }) => relative(seenAt)],
    [
      'Listens to',
      ({ queues }) =>
        queues.length > 0
          ? h('div.chips', queues.filter(name => !isOwn(name)).map(queueLink))
          : 'Nothing: it only sends',
      'wide',
    ],
  ]);
}
