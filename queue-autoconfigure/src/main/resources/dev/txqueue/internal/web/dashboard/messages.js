import { cancel, discard, redrive, runNow, send } from './actions.js';
import { get, given, may } from './api.js';
import { MOVABLE, MOVE, PURGE, REDRIVE, REPLAY, askForMany, bulkAction, move, replay } from './bulk.js';
import { DEPTHS } from './depth.js';
import { toast } from './dialogs.js';
import { h } from './dom.js';
import { number, plural, words } from './format.js';
import { abridged, nothing, spell, stored } from './text.js';
import {
  actions,
  address,
  badge,
  empty,
  field,
  heading,
  input,
  isNever,
  messageLink,
  named,
  pager,
  queueLink,
  relative,
  searchForm,
  select,
  sentBetween,
  table,
  valuesOf,
} from './widgets.js';

const PAGE = 50;
const MAX_REQUESTS = 20;
/** Searching payloads is too dear to repeat often. */
export const TEXT_SEARCH_INTERVAL = 60_000;
const FILTERS = {
  queue: 'queue',
  state: 'state',
  type: 'type',
  key: 'key',
  headerName: 'header',
  headerValue: 'header value',
  errorGroup: 'error group',
  contains: 'the text',
  sentFrom: 'sent from',
  sentUntil: 'sent before',
};

export const messages = values =>
  list('messages', values, {
    title: 'Messages',
    subtitle: 'Waiting, running and set aside, and acknowledged where history is kept',
    none: ['No messages match', 'An acknowledged message is deleted, unless its queue sets history-retention.'],
  });

export const historyPage = values =>
  list(
    'history',
    { ...values, state: 'done' },
    {
      title: 'History',
      subtitle: 'Acknowledged messages, newest first',
      none: ['No history matches', 'A queue keeps its acknowledged messages only if it sets history-retention.'],
    },
  );

function list(page, values, { title, subtitle, none }) {
  const filter = given(Object.fromEntries(Object.keys(FILTERS).map(name => [name, values[name]])));
  // An empty value is one that a header can have.
  if (filter.headerName) filter.headerValue ??= '';
  return {
    title,
    section: page,
    interval: filter.contains ? TEXT_SEARCH_INTERVAL : 5000,
    async draw() {
      const { queues } = await get('queues');
      const { rows, next, failure } = await search(filter, values.cursor);
      const nothingFound = next ? stoppedEarly() : empty(...none);
      return [
        heading(title, subtitle, rows.length > 0 && onMatching(filter), page === 'messages' && send(filter.queue)),
        filterForm(page, filter, queues),
        h(
          'section.results.card',
          { 'aria-label': 'Results' },
          failure
            ? empty('That filter cannot be used', failure)
            : rows.length > 0
              ? messageTable(rows, { withQueue: true, selectable: may('act') })
              : nothingFound,
          (rows.length > 0 || next || values.cursor) &&
            h(
              'footer',
              h('span', `${plural(rows.length, 'message')} on this page`),
              onSelected(rows),
              pager(page, filter, values.cursor, next, rows.length < PAGE ? 'Search further' : 'Next page'),
            ),
        ),
      ];
    },
  };
}

export const stoppedEarly = () => empty('Nothing so far', 'The search stopped early, to spare the database.');

/** Each request reads a bounded part of the table, so a filter that matches little takes several. */
export async function search(filter, cursor, size = PAGE) {
  const rows = [];
  let next = cursor;
  try {
    for (let requests = 0; requests === 0 || (next && rows.length < size && requests < MAX_REQUESTS); requests++) {
      const page = await get('messages', { ...filter, cursor: next, limit: size - rows.length });
      rows.push(...page.messages);
      next = page.next;
    }
  } catch (error) {
    if (error.status !== 400 && error.status !== 403) throw error;
    return { rows: [], failure: error.message };
  }
  return { rows, next };
}

function onMatching(filter) {
  if (!filter.queue && !filter.headerName) return null;
  const terms = Object.entries(filter).map(([name, value], index) => [index > 0 && ', ', FILTERS[name], ' ', named(value)]);
  const states = filter.state?.split(',') ?? [...DEPTHS, 'done'];
  const button = (kind, among, scope) =>
    among.length > 0 &&
    bulkAction(kind, `${kind.verb} matching`, () => {
      const form = document.querySelector('form.filters');
      const typed = valuesOf(form);
      if ([...form.elements].some(({ name }) => name && (typed[name] ?? '') !== (filter[name] ?? ''))) {
        toast('The filter had been changed, so nothing was done. Check the list first');
        form.requestSubmit();
      } else {
        const what = h('p', 'Everything with ', terms, ', on every page', !filter.state && scope, '.');
        askForMany(kind, `${kind.verb} matching`, { ...filter, state: among.join() }, what);
      }
    });
  return [
    filter.state === 'done' && button(REPLAY, states),
    button(MOVE, states.filter(state => MOVABLE.includes(state)), ', that waits or is a dead letter'),
    button(PURGE, states, ', running messages, dead letters and history included'),
  ];
}

/** The boxes themselves hold the selection: a refresh keeps each row's, and drops those of the rows that have gone. */
const boxes = () => [...document.querySelectorAll('tbody .select input')];

function onSelected(rows) {
  function button(kind, states) {
    const fitting = rows.filter(({ state }) => states.includes(state));
    const label = `${kind.verb} selected`;
    function onclick() {
      const ticked = boxes().flatMap(box => (box.checked ? box.value : []));
      const chosen = fitting.filter(({ id }) => ticked.includes(id));
      const ids = chosen.map(({ id }) => id);
      const filter = { state: chosen.map(({ state }) => state).join() };
      askForMany(kind, label, filter, h('p.faint', ids.map(id => `#${id}`).join(', ')), ids);
    }
    return fitting.length > 0 && bulkAction(kind, label, onclick);
  }
  return h(
    'div.selected.actions',
    button(REDRIVE, ['dead']),
    button(REPLAY, ['done']),
    button(MOVE, MOVABLE),
    button(PURGE, [...DEPTHS, 'done']),
  );
}

function filterForm(page, filter, queues) {
  // The address may name several states.
  const states = [...new Set([...DEPTHS, 'done', filter.state ?? 'done'])].map(state => [state, words(state)]);
  return searchForm(
    page,
    field('Queue', input('queue', filter.queue, { list: 'queues', placeholder: 'Any' })),
    h(
      'datalist',
      { id: 'queues' },
      queues.map(({ name }) => h('option', { value: spell(name) })),
    ),
    page === 'messages' && field('State', select('state', filter.state, [['', 'Any'], ...states])),
    field('Type', input('type', filter.type, { placeholder: 'Any' })),
    field('Key, group or dedup key', input('key', filter.key, { placeholder: 'Any' })),
    may('payloads') && field('Header', input('headerName', filter.headerName, { placeholder: 'Name' })),
    may('payloads') && field('Header value', input('headerValue', filter.headerValue, { placeholder: 'Value' })),
    may('payloads') && field('Text in payload or error', input('contains', filter.contains, { placeholder: 'Any' })),
    sentBetween(filter),
    filter.errorGroup &&
      h('label.check', input('errorGroup', filter.errorGroup, { type: 'checkbox', checked: true }), 'One error only'),
    actions(
      h('button', 'Search'),
      Object.keys(filter).length > (page === 'history' ? 1 : 0) &&
        h('a.button.quiet', { href: address(page) }, 'Clear'),
    ),
  );
}

export function messageActions(message, inList) {
  const { id, state } = message;
  if (state === 'done') return replay(id);
  const elsewhere = !inList && MOVABLE.includes(state) && move(message);
  if (state === 'dead') return [redrive(id, inList), elsewhere, discard(id)];
  return [state === 'scheduled' && !isNever(message.dueAt) && !message.waits && runNow(id, inList), elsewhere, cancel(id)];
}

/** All three, since a search matches any of them. */
function keys({ orderingKey, group, dedupKey, debounceKey }) {
  const all = Object.entries({ Key: orderingKey, Group: group, Dedup: dedupKey, Debounce: debounceKey })
    .filter(([, key]) => key !== null);
  return all.length > 0 ? all.map(([kind, key]) => h('div.key', h('span.faint', kind), ' ', stored(key))) : nothing();
}

const checkbox = (label, more) => h('input', { type: 'checkbox', 'aria-label': label, ...more });

export function messageTable(rows, { withQueue, selectable } = {}) {
  const selectAll = ({ target }) => boxes().forEach(box => Object.assign(box, { checked: target.checked }));
  return table(rows, ({ id }) => id, [
    selectable && [
      'Select',
      ({ id }) => checkbox(`Select message ${id}`, { value: id }),
      'select',
      checkbox('Select all', { oninput: selectAll }),
    ],
    ['Message', ({ id }) => messageLink(id), 'lead'],
    withQueue && ['Queue', ({ queue }) => queueLink(queue), 'name'],
    ['State', ({ state }) => badge(state)],
    ['Type', ({ type, lastError }) => [stored(type), lastError !== null && h('small', abridged(lastError))], 'wide'],
    ['Keys', keys, 'wide'],
    ['Failures', ({ attempts }) => (attempts > 0 ? number(attempts) : nothing()), 'number'],
    ['Sent', ({ enqueuedAt }) => relative(enqueuedAt)],
    ['Due or ended', ({ endedAt, dueAt }) => (isNever(endedAt ?? dueAt) ? 'When woken' : relative(endedAt ?? dueAt))],
    may('act') && ['Actions', row => actions(messageActions(row, true)), 'buttons'],
  ]);
}
