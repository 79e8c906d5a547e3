import { pauseOrResume, send } from './actions.js';
import { get } from './api.js';
import { purgeQueue } from './bulk.js';
import { charts, windowOf } from './charts.js';
import { DEPTHS, PACE, counted, findings, status, tiles } from './depth.js';
import { h } from './dom.js';
import { plural } from './format.js';
import { backlogsCard, groupsCard, limitedGroups } from './groups.js';
import { messageTable } from './messages.js';
import { settingsCard } from './settings.js';
import { spell, stored } from './text.js';
import { whyWaiting } from './waiting.js';
import { card, empty, heading, link, tile } from './widgets.js';

const UNUSED = { nodes: 0, cappedStates: [], ...Object.fromEntries(DEPTHS.map(state => [state, 0])) };

export default values =>
  values.name && {
    title: spell(values.name),
    section: 'overview',
    interval: 3000,
    keepsScroll: Boolean(values.cursor),
    draw: () => draw(values),
  };

async function draw(values) {
  const { name } = values;
  const found = (await get('findings')).findings.filter(finding => finding.queue === name);
  const queue = (await get('queues', { queue: name })).queues[0] ?? { ...UNUSED, name };
  const throughput = await get('throughput', { queue: name, window: windowOf(values) });
  const { messages } = await get('messages', { queue: name, limit: 10 });
  const groups = await limitedGroups(name, values.cursor);
  const largest = queue.blocked + queue.scheduled > 0 ? (await get('groups/backlogs', { queue: name })).groups : [];
  const { settings } = await get('queues/settings', { queue: name });
  const held = queue.dead > 0 ? (await get('dead-letters/held-keys', { queue: name, limit: 1 })).keys : [];
  return [
    heading(
      [stored(name), ' ', status(queue)],
      [queue.nodes > 0 ? `Listeners on ${plural(queue.nodes, 'live node')}` : 'No live node listens to it', counted(queue)],
      pauseOrResume(queue),
      purgeQueue(name),
      send(name),
    ),
    findings(found),
    tiles([queue], name),
    h('div.pace.tiles', PACE.map(([label, hint, figure]) => tile(label, figure(queue), { hint }))),
    whyWaiting(queue, groups.rows, held, settings),
    charts(throughput, 'queue', values),
    card(
      'Messages',
      link('messages', { queue: name }, 'Browse all'),
      messages.length > 0 ? messageTable(messages) : empty('No messages', 'This queue is empty.'),
    ),
    backlogsCard(largest, groups.rows),
    groupsCard(groups, values),
    settingsCard(settings),
  ];
}
