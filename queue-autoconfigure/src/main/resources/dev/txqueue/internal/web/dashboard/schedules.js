// The schedules, a page at a time, since there may be one for each customer.
import { get, given, may, post } from './api.js';
import { ask } from './dialogs.js';
import { h } from './dom.js';
import { isoDuration, plural, words } from './format.js';
import { nothing, stored } from './text.js';
import {
  action,
  actions,
  badge,
  empty,
  field,
  heading,
  input,
  messageLink,
  named,
  pager,
  queueLink,
  relative,
  searchForm,
  table,
} from './widgets.js';

const PAGE = 50;
const OF_LISTENER = 'txqueue.listener';

export default ({ queue, namePrefix, cursor }) => ({
  title: 'Schedules',
  section: 'schedules',
  interval: 5000,
  async draw() {
    const filter = given({ queue, namePrefix });
    const { schedules, next, failure } = await get('schedules', { ...filter, cursor, limit: PAGE }).catch(error => {
      if (error.status !== 400) throw error;
      return { schedules: [], failure: error.message };
    });
    return [
      heading('Schedules', 'Declared by listeners, or created by the application'),
      searchForm(
        'schedules',
        field('Name starts with', input('namePrefix', namePrefix, { placeholder: 'Any' })),
        field('Queue or topic', input('queue', queue, { placeholder: 'Any' })),
        actions(h('button', 'Search')),
      ),
      h(
        'section.results.card',
        { 'aria-label': 'Results' },
        schedules.length > 0 ? scheduleTable(schedules) : empty('No schedules match', failure),
        (next || cursor) &&
          h(
            'footer',
            h('span', `${plural(schedules.length, 'schedule')} on this page`),
            pager('schedules', filter, cursor, next),
          ),
      ),
    ];
  },
});

/** The brief one is the overview's. */
export const scheduleTable = (schedules, brief) =>
  table(schedules, ({ queue, name }) => `${queue}\n${name}`, [
    ['Schedule', title, 'lead'],
    ['Runs', recurrence],
    ['Next run', nextRun],
    !brief && ['Last run', lastRun],
    may('act') && ['Actions', each => actions(run(each), !brief && [pauseOrResume(each), remove(each)]), 'buttons'],
  ]);

const title = ({ queue, name, topic }) => [
  topic ? [stored(queue), ' ', badge('plain', 'Topic')] : queueLink(queue),
  h('small', name === OF_LISTENER ? 'Its listener’s' : stored(name)),
];

const recurrence = ({ kind, expression, zone }) => [
  kind === 'cron' ? h('code', stored(expression)) : ['Every ', stored(isoDuration(expression))],
  h('small', zone ? stored(zone) : words(kind)),
];

const lastRun = ({ lastRunId, lastRunAt }) =>
  lastRunId ? [lastRunAt && relative(lastRunAt), h('small', messageLink(lastRunId))] : nothing();

function nextRun({ active, paused, nextRunAt }) {
  if (active) return nextRunAt ? relative(nextRunAt) : badge('plain', 'After this run');
  return paused ? badge('blocked', 'Paused') : badge('plain', nextRunAt ? 'No live node' : 'Ended');
}

function button({ queue, name }, { verb, path, effect, told, danger, key }) {
  const which = name === OF_LISTENER ? ['The listener’s schedule of ', named(queue)] : [named(name), ' of ', named(queue)];
  const question = { title: `${verb}?`, body: h('p', which, ' ', effect), verb, danger };
  const change = async () => told(await post(`schedules/${path}`, { queue, name }));
  return action(verb, () => ask(question, change), danger ? 'danger' : 'plain', key);
}

const run = schedule =>
  button(schedule, {
    verb: 'Run now',
    path: 'run',
    effect: 'runs once now.',
    told: ({ id, duplicate }) => (duplicate ? 'Its last run has not ended' : ['Sent run ', messageLink(id)]),
  });

const PAUSE = { verb: 'Pause', path: 'pause', effect: 'stops until it is resumed.', told: () => 'Paused the schedule' };
const RESUME = { verb: 'Resume', path: 'resume', effect: 'goes on, with no catch-up run.', told: () => 'Resumed the schedule' };

const pauseOrResume = schedule => button(schedule, { ...(schedule.paused ? RESUME : PAUSE), key: 'Pause' });

const remove = schedule =>
  button(schedule, {
    verb: 'Remove',
    path: 'remove',
    effect: schedule.name === OF_LISTENER ? 'is deleted, until a node that declares it starts.' : 'is deleted for good.',
    told: () => 'Removed the schedule',
    danger: true,
  });
