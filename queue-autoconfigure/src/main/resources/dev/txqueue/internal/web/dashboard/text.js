// Shows text that someone else wrote so that no two values look alike. What cannot be seen is spelt out, as in
// 'order-1⟨LF⟩'. Fields read that spelling back, since an <input> would drop a newline.
import { h } from './dom.js';

const NAMES = { '\0': 'NUL', '\t': 'TAB', '\n': 'LF', '\r': 'CR', ' ': 'SP' };
const CHARACTERS = new Map(Object.entries(NAMES).map(([character, name]) => [name, character]));
const UNSEEN = /[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFD⟨]/u;
const LIKE_LATIN = /[\p{sc=Cyrillic}\p{sc=Greek}]/u;
const COMPOSING = /[\p{M}\u1160-\u11FF]/u;
const RTL = String.raw`[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC\u{10800}-\u{10FFF}\u{1E800}-\u{1EFFF}]`;
const SET_APART = new RegExp(`((?:⟨[^⟩]+⟩)+|${RTL}+(?: ${RTL}+)*)`, 'u');
const MAX_SET_APART = 20_000;

const code = character => `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
const marks = text => [...text].map(character => `⟨${NAMES[character] ?? code(character)}⟩`).join('');

/** As plain text, for a title or a field. With lines, line breaks and indents stay what they are. */
export function spell(text, lines = false) {
  const composed = text === text.normalize();
  return text.replace(/[ \t\n]+|[^!-~]/gu, (found, at) => {
    const neighbours = (text[at - 1] ?? '') + (text[at + found.length] ?? '');
    if (/^[ \t\n]/.test(found)) return neighbours.length < 2 ? marks(found) : innerSpace(found, lines);
    const misleads =
      UNSEEN.test(found) ||
      (LIKE_LATIN.test(found) && /[a-z]/i.test(neighbours)) ||
      (!composed && (COMPOSING.test(found) || found !== found.normalize()));
    return misleads ? marks(found) : found;
  });
}

function innerSpace(space, lines) {
  if (!lines) return space === ' ' ? space : marks(space);
  const parts = space.split('\n');
  const indent = parts.pop();
  return parts.length > 0 ? [...parts.map(marks), indent].join('\n') : indent.replaceAll('\t', marks);
}

/** The text that a spelling stands for. */
export const unspell = text =>
  text.replace(/⟨(?:([A-Z]+)|U\+((?:10|[\dA-F])?[\dA-F]{4}))⟩/g, (mark, name, hex) =>
    hex ? String.fromCodePoint(parseInt(hex, 16)) : (CHARACTERS.get(name) ?? mark),
  );

/** Each right-to-left phrase is isolated, or it would swap places with the next one and the punctuation between. */
function show(spelt) {
  if (spelt === '') return h('span.mark', '(empty)');
  const parts = spelt.split(SET_APART);
  const setApart = (part, index) => (index % 2 === 0 ? part : h(part[0] === '⟨' ? 'span.mark' : 'bdi', part));
  return parts.length > MAX_SET_APART
    ? h('bdo.stored', { dir: 'ltr' }, spelt)
    : h('bdi.stored', { dir: 'ltr' }, parts.map(setApart));
}

export const nothing = () => h('span.none', '–');

/** A name, a key or another value that takes one line. */
export const stored = text => (text == null ? nothing() : show(spell(text)));

/** A payload, an error or a log line. */
export const storedLines = text => show(spell(text, true));

/** The first and last line of an error, or their two ends, with all of it as a tooltip. */
export function abridged(text, length = 140) {
  const characters = [...text.replace(/(\S.*\n)[^]*\n(?=.*\S)/, '$1…\n')];
  if (characters.length > length) characters.splice(length / 2, characters.length - length, '…');
  return h('span', { title: spell(text, true) }, storedLines(characters.join('')));
}
