import { cancel, discard, redrive, runNow, send } from './actions.js';
import { get, given, may } from './api.js';
import { PURGE, REDRIVE, askForMany, bulkAction } from './bulk.js';
import { DEPTHS } from './depth.js';
import { refresh, toast } from './dialogs.js';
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
  messageLink,
  named,
  queueLink,
  relative,
  select,
  table,
  valuesOf,
} from './widgets.js';

const PAGE = 50;
const MAX_REQUESTS = 20;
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
    interval: 5000,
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
    for (let requests = 0; requests === 0 || (next && rows.length < PAGE && requests < MAX_REQUESTS); requests++) {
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
  const terms = Object.entries(filter).map(([name, value], index) => [index > 0 && ', ', FILTERS[name], ' ', named(value)]);
  const scope = filter.state ? '.' : ', running messages, dead letters and history included.';
  function onclick() {
    const form = document.querySelector('form.filters');
    const typed = valuesOf(form);
    if ([...form.elements].some(({ name }) => name && (typed[name] ?? '') !== (filter[name] ?? ''))) {
      toast('The filter had been changed, so nothing was purged. Check the list first');
      form.requestSubmit();
    } else {
      const what = h('p', 'Everything with ', terms, ', on every page', scope);
      askForMany(PURGE, 'Purge matching', { state: [...DEPTHS, 'done'].join(), ...filter }, what);
    }
  }
  return Boolean(filter.queue || filter.headerName) && bulkAction(PURGE, 'Purge matching', onclick);
}

/** The boxes themselves hold the selection: a refresh keeps each row's, and drops those of the rows that have gone. */
const boxes = () => [...document.querySelectorAll('tbody .select input')];

function onSelected(rows) {
  const button = (kind, label, filterOf) =>
    bulkAction(kind, label, () => {
      const ticked = boxes().flatMap(box => (box.checked ? box.value : []));
      const chosen = rows.filter(({ id, state }) => ticked.includes(id) && (kind === PURGE || state === 'dead'));
      const ids = chosen.map(({ id }) => id);
      askForMany(kind, label, filterOf(chosen), h('p.faint', ids.map(id => `#${id}`).join(', ')), ids);
    });
  return h(
    'div.selected.actions',
    rows.some(({ state }) => state === 'dead') && button(REDRIVE, 'Redrive selected', () => ({})),
    button(PURGE, 'Purge selected', chosen => ({ state: chosen.map(({ state }) => state).join() })),
  );
}

function filterForm(page, filter, queues) {
  function onsubmit(event) {
    event.preventDefault();
    const target = address(page, valuesOf(event.target));
    if (target === location.hash) refresh();
    else location.hash = target;
  }
  // The address may name several states.
  const states = [...new Set([...DEPTHS, 'done', filter.state ?? 'done'])].map(state => [state, words(state)]);
  return h(
    'form.filters',
    { onsubmit, role: 'search' },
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
    filter.errorGroup &&
      h('label.check', input('errorGroup', filter.errorGroup, { type: 'checkbox', checked: true }), 'One error only'),
    actions(
      h('button', 'Search'),
      Object.keys(filter).length > (page === 'history' ? 1 : 0) &&
        h('a.button.quiet', { href: address(page) }, 'Clear'),
    ),
  );
}

export function messageActions({ id, state }, inList) {
  if (state === 'dead') return [redrive(id, inList), discard(id)];
  return state !== 'done' && [state === 'scheduled' && runNow(id, inList), cancel(id)];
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
    ['Due or ended', ({ endedAt, dueAt }) => relative(endedAt ?? dueAt)],
    may('act') &&
      rows.some(({ state }) => state !== 'done') && ['Actions', row => actions(messageActions(row, true)), 'buttons'],
  ]);
}
