// A payload is laid out token by token and never turned into values, which would round its large numbers.
import { refresh } from './dialogs.js';
import { h } from './dom.js';
import { number, plural } from './format.js';
import { storedLines } from './text.js';
import { actions, card, note, withheld } from './widgets.js';

const MAX_LAID_OUT = 50_000;
const TOKENS = /"(?:[^"\\]|\\.)*"|[{[]\s*[}\]]|[{}[\],:]|[^\s{}[\],:"]+/g;

/** The choices are the reader's, and last as long as the page. */
export function toggle(choices, name, label) {
  function onclick() {
    choices[name] = !choices[name];
    refresh();
  }
  return h('button', { 'aria-pressed': String(Boolean(choices[name])), onclick }, label);
}

export function contentCard(title, asText, base64, choices) {
  const text = base64 ? hex(atob(base64)) : asText;
  if (text === null) return card(title, null, note(withheld()));
  const long = text.length > MAX_LAID_OUT;
  const json = !long && !base64 && text === text.trim() && isJson(text);
  const cut = long && !choices.whole;
  return card(
    title,
    actions(json && toggle(choices, 'raw', 'As stored'), long && toggle(choices, 'whole', 'Show all')),
    base64 && note(`This is not UTF-8 text. Its ${plural((text.length + 1) / 3, 'byte')} in hex:`),
    h(
      'pre.payload',
      { tabindex: 0 },
      json && !choices.raw ? layOut(text) : storedLines(cut ? text.slice(0, MAX_LAID_OUT) : text),
    ),
    cut && note(`The first ${number(MAX_LAID_OUT)} of ${number(text.length)} characters.`),
  );
}

const hex = bytes =>
  Array.from(bytes, byte => byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')).join(' ');

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function layOut(text) {
  const tokens = text.match(TOKENS);
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(Math.min(depth, 40))}`;
  return tokens.map((token, index) => {
    if (token === '{' || token === '[') {
      depth++;
      return token + newLine();
    }
    if (token === '}' || token === ']') {
      depth--;
      return newLine() + token;
    }
    if (token === ',') return token + newLine();
    if (token === ':') return ': ';
    const kind = tokens[index + 1] === ':' ? 'name' : token[0] === '"' ? 'text' : 'literal';
    return h(`span.token.${kind}`, storedLines(token));
  });
}
