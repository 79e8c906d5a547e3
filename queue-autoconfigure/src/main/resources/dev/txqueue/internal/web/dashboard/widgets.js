import { given, may, now } from './api.js';
import { h } from './dom.js';
import { date, duration, number, words } from './format.js';
import { spell, stored, unspell } from './text.js';

export const MAX_ID = 2n ** 63n - 1n;

export function address(page, values = {}) {
  const query = new URLSearchParams(given(values)).toString();
  return `#/${page}${query && `?${query}`}`;
}

export const link = (page, values, ...content) => h('a', { href: address(page, values) }, content);
export const queueLink = name => link('queue', { name }, stored(name));
export const messageLink = id => link('message', { id }, h('span.id', `#${id}`));

export const named = text => h('strong', stored(text));
export const withheld = () => h('span.withheld', 'Needs the right to see payloads');
export const badge = (tone, text = words(tone)) => h(`span.badge.${tone}`, text);
export const note = (...content) => h('p.note', content);

export function ago(time) {
  const seconds = (Date.parse(time) - now()) / 1000;
  const span = duration(Math.abs(seconds));
  return Math.abs(seconds) < 1 ? 'just now' : seconds > 0 ? `in ${span}` : `${span} ago`;
}

/** It keeps counting while the page does not refresh. */
export const relative = time => h('time.relative', { datetime: time, title: date(time) }, ago(time));

/** A workflow that waits with no deadline is due in the year 9999. */
export const isNever = time => time.startsWith('9999');

export const count = (value, capped) => `${number(value)}${capped && value > 0 ? '+' : ''}`;

/** A button that only those who may act can see. One that takes another's place keeps its focus by having its key. */
export function action(label, onclick, tone = 'plain', key = label) {
  return may('act') && h(`button.${tone}`, { type: 'button', onclick, 'data-key': key }, label);
}

export const actions = (...buttons) => h('div.actions', buttons);

export const heading = (title, subtitle, ...buttons) =>
  h('header.heading', h('div', h('h1', title), subtitle && h('p.subtitle', subtitle)), actions(buttons));

export const card = (title, tools, ...content) =>
  h('section.card', { 'aria-label': title, 'data-key': title }, h('header', h('h2', title), tools), content);

export const empty = (title, ...text) => h('div.empty', h('strong', title), h('p', text));

export const facts = pairs =>
  h(
    'dl.facts',
    pairs.filter(([, value]) => value).map(([name, value]) => [h('dt', name), h('dd', value)]),
  );

export function tile(label, value, { tone = 'plain', href, hint }) {
  return h(
    `${href ? 'a' : 'div'}.tile.${tone}`,
    { href },
    h('span.label', label),
    h('strong', value),
    h('small', hint),
  );
}

/** Each column is [title, row => content, class, heading]. On a phone a row becomes a block, with the titles beside the cells. */
export function table(rows, key, columns) {
  const shown = columns.filter(Boolean);
  return h(
    'table',
    h(
      'thead',
      h(
        'tr',
        shown.map(([title, , kind, own]) => h('th', { scope: 'col', class: kind }, own ?? h('span', title))),
      ),
    ),
    h(
      'tbody',
      rows.map(row =>
        h(
          'tr',
          { 'data-key': key(row) },
          shown.map(([title, cell, kind]) => h('td', { class: kind, 'data-title': title }, cell(row))),
        ),
      ),
    ),
  );
}

export const field = (label, control, hint) => h('label.field', h('span', label), control, hint && h('small', hint));

export const input = (name, value, more) =>
  h('input', {
    name,
    value: value && spell(value),
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
    ...more,
  });

/** It shows an instant in the browser's time zone. */
function timeInput(name, instant) {
  const time = new Date(instant);
  const local = new Date(time - time.getTimezoneOffset() * 60_000).toJSON();
  return h('input', { name, type: 'datetime-local', step: 1, value: local?.slice(0, 19) });
}

export const sentBetween = ({ sentFrom, sentUntil }) => [
  field('Sent from', timeInput('sentFrom', sentFrom)),
  field('Sent before', timeInput('sentUntil', sentUntil)),
];

const READERS = { text: unspell, 'datetime-local': local => local && new Date(local).toJSON() };

/** The values of a form's fields, with what {@link input} spelt out read back. A textarea's stays as it was typed. */
export const valuesOf = form =>
  Object.fromEntries(
    [...new FormData(form)].map(([name, value]) => [name, (READERS[form.elements[name].type] ?? String)(value)]),
  );

/** A form whose values become the page's address. */
export function searchForm(page, ...content) {
  function onsubmit(event) {
    event.preventDefault();
    const target = address(page, valuesOf(event.target));
    if (target === location.hash) dispatchEvent(new Event('refresh'));
    else location.hash = target;
  }
  return h('form.filters', { onsubmit, role: 'search' }, content);
}

/** Links to the first page and the next, for a list that is read with a cursor. */
export const pager = (page, values, cursor, next, onward = 'Next page') =>
  actions(
    cursor && h('a.button', { href: address(page, { ...values, cursor: null }) }, 'First page'),
    next && h('a.button', { href: address(page, { ...values, cursor: next }) }, onward),
  );

/** Each option is [value, label]. */
export const select = (name, chosen, options) =>
  h(
    'select',
    { name },
    options.map(([value, label]) => h('option', { value, selected: value === chosen }, label)),
  );
