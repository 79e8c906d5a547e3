import { cancel, discard, purge, redrive, runNow, send } from './actions.js';
import { get, given, may } from './api.js';
import { DEPTHS } from './depth.js';
import { refresh } from './dialogs.js';
import { h } from './dom.js';
import { number, plural, words } from './format.js';
import {
  actions,
  address,
  badge,
  empty,
  field,
  heading,
  input,
  messageLink,
  nothing,
  queueLink,
  relative,
  select,
  stored,
  table,
} from './widgets.js';

const PAGE = 50;
const MOST_REQUESTS = 20;
const FILTERS = {
  queue: 'queue',
  state: 'state',
  type: 'type',
  key: 'key',
  headerName: 'header',
  headerValue: 'header value',
  errorGroup: 'error group',
};

export const messages = values =>
  list('messages', values, {
    title: 'Messages',
    subtitle: 'Waiting, running and set aside, and acknowledged where history is kept',
    none: ['No messages match', 'An acknowledged message is deleted, unless its queue sets history-retention.'],
  });

export const history = values =>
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
    async draw() {
      const { queues } = await get('queues');
      const { rows, next, failure } = await search(filter, values.cursor);
      const nothingFound = next
        ? empty('Nothing so far', 'The search stopped early, to spare the database.')
        : empty(...none);
      return [
        heading(title, subtitle, rows.length > 0 && purgeMatching(filter), page === 'messages' && send(filter.queue)),
        filterForm(page, filter, queues),
        h(
          'section.card',
          { 'aria-label': 'Results' },
          failure
            ? empty('That filter cannot be used', failure)
            : rows.length > 0
              ? messageTable(rows, true)
              : nothingFound,
          (rows.length > 0 || next || values.cursor) &&
            h(
              'footer',
              h('span', `${plural(rows.length, 'message')} on this page`),
              actions(
                values.cursor && h('a.button', { href: address(page, filter) }, 'First page'),
                next &&
                  h(
                    'a.button',
                    { href: address(page, { ...filter, cursor: next }) },
                    rows.length < PAGE ? 'Search further' : 'Next page',
                  ),
              ),
            ),
        ),
      ];
    },
  };
}

/** Each request reads a bounded part of the table, so a filter that matches little takes several. */
async function search(filter, cursor) {
  const rows = [];
  let next = cursor;
  try {
    for (let requests = 0; requests === 0 || (next && rows.length < PAGE && requests < MOST_REQUESTS); requests++) {
      const page = await get('messages', { ...filter, cursor: next, limit: PAGE - rows.length });
      rows.push(...page.messages);
      next = page.next;
    }
  } catch (error) {
    if (error.status !== 400 && error.status !== 403) throw error;
    return { rows: [], failure: error.message };
  }
  return { rows, next };
}

function purgeMatching(filter) {
  const terms = Object.entries(filter).map(([name, value], index) => [
    index > 0 && ', ',
    FILTERS[name],
    ' ',
    h('strong', stored(value)),
  ]);
  return (
    Boolean(filter.queue || filter.headerName) &&
    purge('Purge matching', { state: [...DEPTHS, 'done'].join(), ...filter }, [
      'Everything with ',
      terms,
      ' is deleted, on every page',
      filter.state ? '.' : ', running messages, dead letters and history included.',
    ])
  );
}

function filterForm(page, filter, queues) {
  function onsubmit(event) {
    event.preventDefault();
    const target = address(page, Object.fromEntries(new FormData(event.target)));
    if (target === location.hash) refresh();
    else location.hash = target;
  }
  const states = [['', 'Any'], ...[...DEPTHS, 'done'].map(state => [state, words(state)])];
  return h(
    'form.filters',
    { onsubmit, role: 'search' },
    field('Queue', input('queue', filter.queue, { list: 'queues', placeholder: 'Any' })),
    h(
      'datalist',
      { id: 'queues' },
      queues.map(({ name }) => h('option', { value: name })),
    ),
    page === 'messages' && field('State', select('state', filter.state, states)),
    field('Type', input('type', filter.type, { placeholder: 'Any' })),
    field('Key or group', input('key', filter.key, { placeholder: 'Any' })),
    may('payloads') && field('Header', input('headerName', filter.headerName, { placeholder: 'Name' })),
    may('payloads') && field('Header value', input('headerValue', filter.headerValue, { placeholder: 'Value' })),
    filter.errorGroup &&
      h('label.check', input('errorGroup', filter.errorGroup, { type: 'checkbox', checked: true }), 'One error only'),
    actions(
      h('button', 'Search'),
      Object.keys(filter).length > (page === 'history' ? 1 : 0) &&
        h('a.button.quiet', { href: address(page) }, 'Clear'),
    ),
  );
}

export function messageActions({ id, state }) {
  if (state === 'dead') return [redrive(id), discard(id)];
  return state !== 'done' && [state === 'scheduled' && runNow(id), cancel(id)];
}

export function messageTable(rows, withQueue) {
  return table(rows, ({ id }) => id, [
    ['Message', ({ id }) => messageLink(id), 'lead'],
    withQueue && ['Queue', ({ queue }) => queueLink(queue)],
    ['State', ({ state }) => badge(state)],
    ['Type', ({ type, lastError }) => [stored(type), lastError && h('small.clip', stored(lastError))], 'wide'],
    ['Key', ({ orderingKey, group, dedupKey }) => h('div.clip', stored(orderingKey ?? group ?? dedupKey))],
    ['Failures', ({ attempts }) => (attempts > 0 ? number(attempts) : nothing()), 'number'],
    ['Sent', ({ enqueuedAt }) => relative(enqueuedAt)],
    ['Due or ended', ({ endedAt, dueAt }) => relative(endedAt ?? dueAt)],
    may('act') &&
      rows.some(({ state }) => state !== 'done') && ['Actions', row => actions(messageActions(row)), 'buttons'],
  ]);
}
