import { given, may, now } from './api.js';
import { h } from './dom.js';
import { date, duration, number, words } from './format.js';

export function address(page, values = {}) {
  const query = new URLSearchParams(given(values)).toString();
  return `#/${page}${query && `?${query}`}`;
}

export const link = (page, values, ...content) => h('a', { href: address(page, values) }, content);
export const queueLink = name => link('queue', { name }, stored(name));
export const messageLink = id => link('message', { id }, h('span.id', `#${id}`));

/** Text that someone else wrote. */
export const stored = text => (text == null ? nothing() : h('bdi.stored', text));
export const nothing = () => h('span.none', '–');
export const withheld = () => h('span.withheld', 'Needs the right to see payloads');
export const badge = (tone, text = words(tone)) => h(`span.badge.${tone}`, text);
export const note = (...content) => h('p.note', content);

export function relative(time) {
  const seconds = (Date.parse(time) - now()) / 1000;
  const span = duration(Math.abs(seconds));
  const text = Math.abs(seconds) < 1 ? 'just now' : seconds > 0 ? `in ${span}` : `${span} ago`;
  return h('time', { datetime: time, title: date(time) }, text);
}

export const count = (value, capped) => `${number(value)}${capped && value > 0 ? '+' : ''}`;

/** A button that only those who may act can see. */
export function action(label, onclick, tone = 'plain') {
  return may('act') && h(`button.${tone}`, { type: 'button', onclick, 'data-key': label }, label);
}

export const actions = (...buttons) => h('div.actions', buttons);

export const heading = (title, subtitle, ...buttons) =>
  h('header.heading', h('div', h('h1', title), subtitle && h('p.subtitle', subtitle)), actions(buttons));

export const card = (title, tools, ...content) =>
  h('section.card', { 'aria-label': title, 'data-key': title }, h('header', h('h2', title), tools), content);

export const empty = (title, ...text) => h('div.empty', h('strong', title), h('p', text));

export function tile(label, value, { tone = 'plain', href, hint }) {
  return h(
    `${href ? 'a' : 'div'}.tile.${tone}`,
    { href },
    h('span.label', label),
    h('strong', value),
    h('small', hint),
  );
}

/** Each column is [title, row => content, class]. On a phone a row becomes a block, with the titles beside the cells. */
export function table(rows, key, columns) {
  const shown = columns.filter(Boolean);
  return h(
    'table',
    h(
      'thead',
      h(
        'tr',
        shown.map(([title, , kind]) => h('th', { scope: 'col', class: kind }, h('span', title))),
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
  h('input', { name, value, autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', ...more });

/** Each option is [value, label]. */
export const select = (name, chosen, options) =>
  h(
    'select',
    { name },
    options.map(([value, label]) => h('option', { value, selected: value === chosen }, label)),
  );
