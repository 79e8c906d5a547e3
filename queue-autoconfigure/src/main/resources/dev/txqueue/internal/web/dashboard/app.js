// Chooses the page from the address, and keeps it fresh. A page is {title, section, interval, draw}.
import { identify } from './api.js';
import deadLetters from './dead-letters.js';
import { patch, present } from './dom.js';
import message from './message.js';
import { history, messages } from './messages.js';
import overview from './overview.js';
import queue from './queue.js';

const PAGES = new Map(Object.entries({ queue, messages, message, history, 'dead-letters': deadLetters }));
const RETRY = 5000;

const main = document.querySelector('main');
const [trouble, live, theme, skip, who] = ['trouble', 'live', 'theme', 'skip', 'caller'].map(id =>
  document.getElementById(id),
);

let page;
let shown;
let timer;
let turn = 0;

function navigate() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)/);
  page = { name, ...(PAGES.get(name) ?? overview)(Object.fromEntries(new URLSearchParams(query))) };
  document.title = `${page.title} · TxQueue`;
  for (const tab of document.querySelectorAll('[data-section]')) {
    tab.ariaCurrent = tab.dataset.section === page.section ? 'page' : null;
  }
  main.ariaBusy = 'true';
  draw();
}

async function draw() {
  const mine = ++turn;
  const began = performance.now();
  clearTimeout(timer);
  let wait = page.interval;
  try {
    if (!shown) who.textContent = (await identify()).name;
    const content = present(await page.draw());
    if (mine !== turn) return;
    show(content);
    trouble.textContent = '';
  } catch (error) {
    if (mine !== turn) return;
    if (shown && shown !== page) show([]);
    trouble.textContent = `${error.message}.${main.childElementCount > 0 && shown ? ' This page may be out of date.' : ''}`;
    wait = RETRY;
  }
  main.ariaBusy = null;
  // A slow database is asked less often.
  if (wait) timer = setTimeout(drawIfLive, Math.max(wait, 4 * Math.min(performance.now() - began, 5000)));
}

function show(content) {
  if (shown === page) {
    patch(main, content);
    return;
  }
  const typedIn = shown?.name === page.name && document.activeElement.name;
  main.replaceChildren(...content);
  if (shown)
    ([...main.querySelectorAll('[name]')].find(({ name }) => name === typedIn) ?? main).focus({ preventScroll: true });
  if (shown?.name !== page.name || !page.interval) scrollTo(0, 0);
  shown = page;
}

function drawIfLive() {
  if (live.ariaPressed === 'true' && !document.hidden) draw();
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
  live.ariaPressed = String(live.ariaPressed !== 'true');
  drawIfLive();
};
skip.onclick = () => main.focus();
addEventListener('hashchange', navigate);
addEventListener('refresh', draw);
document.addEventListener('visibilitychange', drawIfLive);

navigate();
applyTheme();
