// Acting on many messages. The dialog lists what matches before it can be confirmed, and the action then names those
// ids, so that nothing which comes to match in the meantime is touched.
import { get, post } from './api.js';
import { ask } from './dialogs.js';
import { h } from './dom.js';
import { number, plural } from './format.js';
import { storedLines } from './text.js';
import { MAX_ID, action, field, input, messageLink, named } from './widgets.js';

const BATCH = 1000;
const MAX_AT_ONCE = 1_000_000;

const LETTERS = { noun: 'dead letter', only: { state: 'dead' } };
const DELETED = { fate: 'will be deleted for good', danger: true };
export const REDRIVE = {
  ...LETTERS,
  path: 'dead-letters/redrive',
  verb: 'Redrive',
  past: 'Redrove',
  fate: 'will run again, with attempts reset',
};
export const DISCARD = { ...LETTERS, ...DELETED, path: 'dead-letters/discard', verb: 'Discard', past: 'Discarded' };
export const PURGE = { ...DELETED, noun: 'message', path: 'messages/purge', verb: 'Purge', past: 'Purged' };
export const REPLAY = {
  noun: 'message',
  only: { state: 'done' },
  path: 'messages/replay',
  verb: 'Replay',
  past: 'Replayed',
  fate: 'will be sent again, each as a new message',
};
export const MOVABLE = ['ready', 'scheduled', 'blocked', 'dead'];
export const MOVE = {
  noun: 'message',
  path: 'messages/move',
  verb: 'Move',
  past: 'Moved',
  fate: 'will go to another queue',
  fields: () => field('To the queue', input('to', '', { required: true, autofocus: true, list: 'queues' })),
  // A batch takes its keys whole, as far as they were counted, or both queues could run some of one.
  withEachBatch: ids => ({ keysUpTo: String(ids.length < MAX_AT_ONCE ? ids.at(-1) : MAX_ID) }),
  rest: 'no longer matched, were there already, or would have broken the order of their key',
};

/** On these ids if they are given, and otherwise on what matches now. Each must still match when its turn comes. */
export function askForMany(kind, label, filter, what, chosen) {
  const tally = h('p', { 'aria-live': 'polite' }, 'Counting…');
  const bar = h('progress', { hidden: true, 'aria-label': 'Progress' });
  let ids;
  let reached = 0;
  let changed = 0;

  async function prepare(signal) {
    const found = chosen ?? (await list({ ...filter, ...kind.only }, signal, tally));
    // Letters rejoin their keys oldest first. Deleting goes the other way, or those behind a deleted head would run.
    ids = BigInt64Array.from(found, BigInt).sort();
    if (kind.danger) ids.reverse();
    tally.replaceChildren(h('strong', plural(ids.length, kind.noun)), ` ${kind.fate}.`);
    if (ids.length >= MAX_AT_ONCE) tally.append(' More may match: repeat this for the rest.');
    if (ids.length === 0) throw new Error('Nothing matches now');
  }

  const outcome = () =>
    `${kind.past} ${changed < ids.length ? `${number(changed)} of ` : ''}${plural(Math.max(changed, ids.length), kind.noun)}`;

  async function change(values, signal) {
    // An operation on one state alone takes none.
    const scope = { ...filter, ...values, ...(kind.only && { state: undefined }), ...(!chosen && kind.withEachBatch?.(ids)) };
    Object.assign(bar, { hidden: false, max: ids.length, value: reached });
    while (reached < ids.length && !signal.aborted) {
      const batch = Array.from(ids.subarray(reached, reached + BATCH), String);
      changed += (await post(kind.path, { ...scope, ids: batch })).count;
      bar.value = reached += batch.length;
      tally.textContent = `${outcome()} so far. Leaving this page stops it.`;
    }
    if (reached < ids.length) return `Stopped. ${outcome()}`;
    return changed < ids.length ? `${outcome()}. The rest ${kind.rest ?? 'no longer matched'}` : outcome();
  }

  const { verb, danger } = kind;
  const body = [what, kind.fields?.(), tally, bar];
  ask({ title: `${label}?`, body, verb, danger, prepare, stoppable: true }, change);
}

async function list(filter, signal, tally) {
  const ids = new Set();
  let cursor;
  do {
    const page = await get('messages/ids', { ...filter, cursor });
    page.ids.forEach(id => ids.add(id));
    cursor = page.next;
    tally.textContent = `Counting… ${number(ids.size)}`;
  } while (cursor && ids.size < MAX_AT_ONCE && !signal.aborted);
  return ids;
}

export const bulkAction = (kind, label, onclick) => action(label, onclick, kind.danger ? 'danger' : 'plain');

/** The error is that of the filter's group, if it has one. */
export const onLetters = (kind, label, filter, error) =>
  bulkAction(kind, label, () =>
    askForMany(kind, label, filter, [
      h('p', 'The dead letters in ', named(filter.queue), error === undefined ? '.' : ' with this error.'),
      error !== undefined && h('p.error', storedLines(error)),
    ]),
  );

export const move = ({ id, queue }) =>
  bulkAction(MOVE, 'Move', () =>
    askForMany(MOVE, 'Move', { queue }, h('p', `Message #${id}, from `, named(queue), '.'), [id]),
  );

export const replay = id =>
  action('Replay', () =>
    ask(
      { title: `Replay message #${id}?`, body: h('p', 'It is sent again, as a new message.'), verb: 'Replay' },
      async () => ['Replayed as message ', messageLink((await post(`messages/${id}/replay`)).id)],
    ),
  );

export const purgeQueue = queue =>
  bulkAction(PURGE, 'Purge', () =>
    askForMany(
      PURGE,
      'Purge',
      { queue, state: 'ready,scheduled,blocked' },
      h('p', 'The ready, scheduled and blocked messages in ', named(queue), '.'),
    ),
  );
