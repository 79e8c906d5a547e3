// Says how old the page is, whether it is live, and what is wrong if it is not.
import { get, now } from './api.js';
import { h, patch } from './dom.js';
import { clock } from './format.js';
import { storedLines } from './text.js';
import { ago } from './widgets.js';

const PATIENCE = 3000;
const WATCH_INTERVAL = 3000;
const LABELS = { live: 'Live', stale: 'Not live', off: 'Live' };

const [button, age, trouble] = ['live', 'age', 'trouble'].map(id => document.getElementById(id));

let drawnAt;
let dueAt = 0;
let askedAt;
let failure;
let outages = [];
let reachable = false;

export const isWanted = () => button.ariaPressed === 'true' && !document.hidden;

export function pageLeft() {
  drawnAt = failure = askedAt = undefined;
}

export function asked() {
  askedAt ??= performance.now();
  show();
}

/** The page has been drawn, or has failed with this error, and will be asked for again after the wait. */
export function answered(wait, error) {
  failure = error?.message;
  if (!error) drawnAt = new Date(now()).toISOString();
  askedAt = undefined;
  dueAt = performance.now() + wait;
  show();
}

export function toggle() {
  button.ariaPressed = String(button.ariaPressed !== 'true');
  show();
}

function show() {
  const late = performance.now() - askedAt > PATIENCE;
  const problem = failure ?? (late ? `The ${reachable ? 'database' : 'application'} is slow to answer` : null);
  const down = outages.some(({ kind }) => kind === 'database-down');
  const stale = problem || down || !drawnAt || performance.now() - dueAt > PATIENCE;
  const state = button.ariaPressed !== 'true' ? 'off' : stale ? 'stale' : 'live';
  // While a page loads, the button claims nothing.
  button.dataset.state = state === 'stale' && !drawnAt && !problem ? 'off' : state;
  button.textContent = LABELS[button.dataset.state];
  age.textContent = drawnAt ? ago(drawnAt) : '';
  const from = drawnAt && `This page is from ${clock(drawnAt)}.`;
  patch(trouble, [
    ...outages.map(({ text, error }) => h('p', storedLines(error ? `${text}: ${error.trim()}` : text))),
    ...(problem ? [h('p', !down && `${problem}. `, from)] : []),
  ]);
}

/** The node answers this from memory, so it tells of its database while a page's own requests still hang. */
async function watch() {
  const found = isWanted() ? await get('findings', {}, PATIENCE).catch(() => null) : null;
  reachable = found !== null;
  outages = found?.findings.filter(({ outage }) => outage) ?? [];
  show();
  setTimeout(watch, WATCH_INTERVAL);
}

watch();
setInterval(() => {
  show();
  for (const time of document.querySelectorAll('time.relative')) time.firstChild.data = ago(time.dateTime);
}, 1000);
