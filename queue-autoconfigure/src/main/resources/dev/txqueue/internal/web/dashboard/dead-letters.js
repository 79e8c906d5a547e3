import { discard, redrive } from './actions.js';
import { get, may } from './api.js';
import { DISCARD, REDRIVE, onLetters } from './bulk.js';
import { h } from './dom.js';
import { number, plural, words } from './format.js';
import { spell, stored } from './text.js';
import {
  actions,
  badge,
  count,
  empty,
  heading,
  link,
  messageLink,
  note,
  queueLink,
  relative,
  table,
  withheld,
} from './widgets.js';

const MAX_QUEUES = 20;
/** Enough to fill the screen while the others are read. */
const FIRST_QUEUES = 5;
const MAX_GROUPS = 50;
const MAX_KEYS = 20;

export default ({ queue: only }) => ({
  title: 'Dead letters',
  section: 'dead-letters',
  interval: 10_000,
  async draw(showSoFar) {
    const names = only
      ? [only]
      : (await get('queues')).queues
          .filter(({ dead }) => dead > 0)
          .sort((a, b) => b.dead - a.dead)
          .map(({ name }) => name);
    const shown = [];
    const title = () =>
      heading(
        'Dead letters',
        only
          ? ['In ', queueLink(only), ', grouped by error. ', link('dead-letters', {}, 'Show all queues')]
          : 'Grouped by error. They stay until they are redriven or discarded',
      );
    for (const queue of names.slice(0, MAX_QUEUES).sort()) {
      if (shown.length === FIRST_QUEUES) showSoFar([title(), shown.map(letters), h('p.faint', 'Loading more…')]);
      const found = await get('dead-letters/groups', { queue });
      if (found.groups.length > 0) {
        shown.push({ ...found, queue, keys: (await get('dead-letters/held-keys', { queue, limit: MAX_KEYS })).keys });
      }
    }
    const others = names.slice(MAX_QUEUES).map(queue => link('dead-letters', { queue }, stored(queue)));
    return [
      title(),
      shown.length > 0 ? shown.map(letters) : h('section.card', empty('No dead letters', 'Nothing has been set aside.')),
      others.length > 0 && h('section.card', note('More queues have dead letters:'), h('div.chips.padded', others)),
    ];
  },
});

function letters({ queue, groups, complete, letters: total, groupCount, keys }) {
  return h(
    'section.card',
    { 'data-key': queue, 'aria-label': spell(queue) },
    h(
      'header',
      h('h2', queueLink(queue), ' ', badge('dead', count(total, !complete))),
      actions(onLetters(REDRIVE, 'Redrive all', { queue }), onLetters(DISCARD, 'Discard all', { queue })),
    ),
    h(
      'ul.groups',
      groups.slice(0, MAX_GROUPS).map(group => errorGroup(queue, group)),
    ),
    groupCount > MAX_GROUPS && note(`The largest ${MAX_GROUPS} of ${number(groupCount)} groups.`),
    !complete && note('Only the oldest letters were counted here. Redriving and discarding count them all first.'),
    keys.length > 0 && [
      h('h3', keys.length < MAX_KEYS ? 'Keys held back' : `The oldest ${MAX_KEYS} keys held back`),
      heldKeys(queue, keys),
    ],
  );
}

function errorGroup(queue, group) {
  const filter = { queue, errorGroup: group.id };
  return h(
    'li',
    { 'data-key': group.id ?? group.exampleId },
    h('strong.tally', number(group.count)),
    h(
      'div.about',
      h('p.error', group.error === null ? withheld() : stored(group.error)),
      h(
        'p.meta',
        h('span', words(group.reason)),
        group.count > 1 && h('span', 'First ', relative(group.firstDiedAt)),
        h('span', 'Latest ', relative(group.lastDiedAt), ', ', messageLink(group.exampleId)),
        group.heldKeys > 0 && h('span', `Holds back ${plural(group.heldKeys, 'key')}`),
        link('messages', { ...filter, state: 'dead' }, 'Show letters'),
      ),
    ),
    group.id &&
      actions(
        onLetters(REDRIVE, 'Redrive group', filter, group.error),
        onLetters(DISCARD, 'Discard group', filter, group.error),
      ),
  );
}

const heldKeys = (queue, keys) =>
  table(keys, ({ key }) => key, [
    ['Ordering key', ({ key }) => link('messages', { queue, key }, stored(key)), 'lead'],
    ['Held by', ({ deadLetterId }) => messageLink(deadLetterId)],
    ['Since', ({ since }) => relative(since)],
    ['Waiting behind it', ({ waiting, capped }) => count(waiting, capped), 'number'],
    may('act') && ['Actions', ({ deadLetterId: id }) => actions(redrive(id, true), discard(id)), 'buttons'],
  ]);
