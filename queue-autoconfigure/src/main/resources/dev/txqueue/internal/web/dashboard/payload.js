// A payload is laid out token by token and never turned into values, which would round its large numbers.
import { refresh } from './dialogs.js';
import { h } from './dom.js';
import { number } from './format.js';
import { actions, card, note, withheld } from './widgets.js';

const LONGEST_LAID_OUT = 50_000;
const TOKENS = /"(?:[^"\\]|\\.)*"|[{[]\s*[}\]]|[{}[\],:]|[^\s{}[\],:"]+/g;

/** The choices are the reader's, and last as long as the page. */
export function payloadCard(text, choices) {
  if (text === null) return card('Payload', null, note(withheld()));
  const toggle = (name, label) =>
    h(
      'button',
      {
        'aria-pressed': String(Boolean(choices[name])),
        onclick() {
          choices[name] = !choices[name];
          refresh();
        },
      },
      label,
    );
  const long = text.length > LONGEST_LAID_OUT;
  const json = !long && isJson(text);
  const cut = long && !choices.whole;
  return card(
    'Payload',
    actions(json && toggle('raw', 'As stored'), long && toggle('whole', 'Show all')),
    h(
      'pre.payload',
      { tabindex: 0 },
      json && !choices.raw ? layOut(text) : cut ? text.slice(0, LONGEST_LAID_OUT) : text,
    ),
    cut && note(`The first ${number(LONGEST_LAID_OUT)} of ${number(text.length)} characters.`),
  );
}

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
    return h(`span.token.${tokens[index + 1] === ':' ? 'name' : token[0] === '"' ? 'text' : 'literal'}`, token);
  });
}
