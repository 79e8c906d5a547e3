// The groups of one queue: the largest, and those that are paused or out of permits.
import { askToPause } from './actions.js';
import { get, given, may, post } from './api.js';
import { ask } from './dialogs.js';
import { h } from './dom.js';
import { nothing, stored } from './text.js';
import { action, badge, card, count, field, input, link, named, note, pager, relative, table } from './widgets.js';

const PAGE = 20;

export async function limitedGroups(queue, after) {
  const { groups } = await get('groups/limited', { queue, after, limit: PAGE + 1 });
  return { rows: groups.slice(0, PAGE), next: groups.length > PAGE ? groups[PAGE - 1].group : null };
}

/** The limited groups are those of the page at hand. */
export function backlogsCard(largest, limited) {
  const rows = largest.map(row => ({ ...limited.find(({ group }) => group === row.group), ...row }));
  return (
    rows.length > 0 &&
    card(
      'Largest groups',
      null,
      table(rows, ({ group }) => group, [
        ['Group', row => [groupLink(row), ' ', (row.paused || row.nextPermitAt) && state(row)], 'lead'],
        ['Waiting for a turn', ({ waiting, capped }) => count(waiting, capped), 'number'],
        may('act') && ['Actions', pauseOrResume, 'buttons'],
      ]),
    )
  );
}

const groupLink = ({ queue, group }) => link('messages', { queue, key: group }, stored(group));

export const groupsCard = ({ rows, next }, values) =>
  card(
    'Groups',
    action('Pause a group', () => pause(values.name)),
    rows.length > 0 ? groupTable(rows) : note(`No ${values.cursor ? 'further ' : ''}group is paused or out of permits.`),
    (next || values.cursor) && h('footer', h('span', 'By name'), pager('queue', values, values.cursor, next)),
  );

const groupTable = rows =>
  table(rows, ({ group }) => group, [
    ['Group', groupLink, 'lead'],
    ['State', state],
    ['Resumes', ({ paused, pausedUntil }) => (pausedUntil ? relative(pausedUntil) : paused ? 'When told' : nothing())],
    ['Next permit', ({ nextPermitAt }) => (nextPermitAt ? relative(nextPermitAt) : nothing())],
    may('act') && ['Actions', pauseOrResume, 'buttons'],
  ]);

function state({ paused, nextPermitAt }) {
  if (paused) return badge('blocked', 'Paused');
  return nextPermitAt ? badge('scheduled', 'Out of permits') : badge('plain', 'Has permits');
}

const pauseOrResume = ({ queue, group, paused }) =>
  action(paused ? 'Resume group' : 'Pause group', () => (paused ? resume : pause)(queue, group), 'plain', 'Pause');

function pause(queue, chosen) {
  const body = [
    h('p', 'No node takes new messages of the group from ', named(queue), '. Running deliveries finish.'),
    field('Group', input('group', chosen, { required: true })),
  ];
  askToPause('Pause a group?', body, async ({ group, duration }) => {
    await post('groups/pause', given({ queue, group, duration }));
    return ['Paused the group ', stored(group)];
  });
}

const resume = (queue, group) =>
  ask({ title: 'Resume the group?', body: h('p', named(group), ' runs again.'), verb: 'Resume' }, async () => {
    await post('groups/resume', { queue, group });
    return ['Resumed the group ', stored(group)];
  });
