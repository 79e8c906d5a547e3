// Chooses the page from the address, and keeps it fresh. A page is {title, section, interval, draw}, or
// nothing if the address lacks a value that it needs. A slow page's first draw may show what it has so far.
import { abandonReads, identify } from './api.js';
import deadLetters from './dead-letters.js';
import { closeDialogs } from './dialogs.js';
import { h, patch, present } from './dom.js';
import * as liveness from './liveness.js';
import message from './message.js';
import { historyPage, messages } from './messages.js';
import overview from './overview.js';
import queue from './queue.js';
import schedules from './schedules.js';
import search from './search.js';
import { heading, link } from './widgets.js';

const PAGES = new Map(
  Object.entries({
    '': overview,
    queue,
    messages,
    message,
    history: historyPage,
    'dead-letters': deadLetters,
    schedules,
    search,
  }),
);
const NO_SUCH_PAGE = {
  title: 'No such page',
  interval: 60_000,
  draw: () => [heading('No such page', link('', {}, 'Go to the overview'))],
};
const RETRY = 3000;
/** How long the page before may stay in sight, out of reach, to save a flicker. */
const LINGER = 300;

const main = document.querySelector('main');
const [live, theme, skip, who] = ['live', 'theme', 'skip', 'caller'].map(id => document.getElementById(id));
/** By the id that each entry of the browser's history is given. */
const scrollPositions = new Map();

let page;
let timer;
let turn = 0;

function navigate() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)/);
  const left = page;
  if (left?.drawn) scrollPositions.set(left.entry, scrollY);
  if (!history.state) history.replaceState(Math.random(), '');
  const next = PAGES.get(name)?.(Object.fromEntries(new URLSearchParams(query))) || NO_SUCH_PAGE;
  const same = left?.name === name;
  page = {
    ...next,
    name,
    entry: history.state,
    scroll: scrollPositions.get(history.state) ?? (same && next.keepsScroll ? scrollY : 0),
    focus: left && ((same && document.activeElement.name) || 'main'),
  };
  document.title = `${page.title} · TxQueue`;
  for (const tab of document.querySelectorAll('[data-section]')) {
    tab.ariaCurrent = tab.dataset.section === page.section ? 'page' : null;
  }
  closeDialogs();
  abandonReads();
  liveness.pageLeft();
  main.inert = true;
  setTimeout(() => page.drawn || main.replaceChildren(heading(page.title), h('p.faint', 'Not loaded yet')), LINGER);
  draw();
}

async function draw() {
  const mine = ++turn;
  const began = performance.now();
  clearTimeout(timer);
  liveness.asked();
  let failure;
  try {
    if (!who.textContent) who.textContent = (await identify()).name;
    // Back needs the whole page, to find its place again.
    const isFirst = !page.drawn && page.scroll === 0;
    const showSoFar = content => isFirst && mine === turn && show(present(content));
    const content = present(await page.draw(showSoFar));
    if (mine === turn) show(content);
  } catch (error) {
    failure = error;
  }
  if (mine !== turn) return;
  // A slow database is asked less often.
  const wait = failure ? RETRY : Math.max(page.interval, 4 * Math.min(performance.now() - began, 5000));
  liveness.answered(wait, failure);
  timer = setTimeout(drawIfLive, wait);
}

function show(content) {
  if (page.drawn) {
    const focused = document.activeElement;
    patch(main, content);
    if (document.activeElement !== focused) (focused.isConnected ? focused : main).focus({ preventScroll: true });
    return;
  }
  page.drawn = true;
  main.replaceChildren(...content);
  main.inert = false;
  const wanted = main.querySelector('[autofocus]') ?? (page.focus && (document.getElementsByName(page.focus)[0] ?? main));
  wanted?.focus({ preventScroll: true });
  scrollTo(0, page.scroll);
}

function drawIfLive() {
  if (liveness.isWanted()) draw();
}

/** After the first click, something else may be under the pointer. */
function dropSecondClick(event) {
  if (event.detail > 1 && event.target.closest(':is(main, dialog) button')) {
    event.preventDefault();
    event.stopPropagation();
  }
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem('txqueue.theme') ?? '';
}

theme.onclick = () => {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const other = (localStorage.getItem('txqueue.theme') ?? system) === 'dark' ? 'light' : 'dark';
  if (other === system) localStorage.removeItem('txqueue.theme');
  else localStorage.setItem('txqueue.theme', other);
  applyTheme();
};
live.onclick = () => {
  liveness.toggle();
  drawIfLive();
};
skip.onclick = () => main.focus();
addEventListener('hashchange', navigate);
addEventListener('refresh', draw);
addEventListener('click', dropSecondClick, { capture: true });
document.addEventListener('visibilitychange', drawIfLive);

history.scrollRestoration = 'manual';
navigate();
applyTheme();
