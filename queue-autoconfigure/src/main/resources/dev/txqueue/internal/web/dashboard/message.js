import { find, may } from './api.js';
import { h } from './dom.js';
import { clock, date, duration, number, words } from './format.js';
import { messageActions } from './messages.js';
import { contentCard } from './payload.js';
import { stored, storedLines } from './text.js';
import { timeline } from './timeline.js';
import {
  badge,
  card,
  empty,
  facts,
  heading,
  isNever,
  link,
  messageLink,
  note,
  queueLink,
  relative,
  withheld,
} from './widgets.js';
import { callsCard, readWorkflow, signal, signalsCard, waitCard } from './workflow.js';

export default ({ id, cursor }) => {
  if (!id) return null;
  const choices = { payload: {}, result: {}, steps: {} };
  return {
    title: `Message #${id}`,
    section: 'messages',
    interval: 1000,
    keepsScroll: Boolean(cursor),
    async draw() {
      // The id comes from the address bar and goes into a path.
      const message = /^\d+$/.test(id) && (await find(`messages/${id}`));
      if (!message) {
        return [
          heading(`Message #${id}`),
          h(
            'section.card',
            empty(
              'This message is not here',
              'It was acknowledged, cancelled or discarded, it expired, or it was never sent. ',
              link('messages', {}, 'Browse messages'),
            ),
          ),
        ];
      }
      const workflow = await readWorkflow(id, cursor);
      const isWorkflow = workflow?.records.length > 0 || workflow?.signals.length > 0 || message.deliveries.some(({ step }) => step);
      return [
        heading(
          [`${isWorkflow ? 'Workflow' : 'Message'} #${id} `, badge(message.state)],
          ['In ', queueLink(message.queue), workflow?.parentId && [', called by workflow ', messageLink(workflow.parentId)]],
          messageActions({ ...message, waits: Boolean(workflow?.waitingFor) }),
          isWorkflow && signal(message, workflow ?? {}),
        ),
        h(
          'div.split',
          h(
            'div.stack',
            progress(message),
            workflow && waitCard(workflow),
            timeline(workflow ?? {}, message, choices.steps),
            workflow && [callsCard(workflow), signalsCard(workflow)],
            contentCard('Payload', message.payloadText, message.payloadBase64, choices.payload),
            result(message, choices.result),
            attempts(message),
          ),
          h('div.stack', card('Details', null, details(message)), card('Headers', null, headers(message.headers))),
        ),
      ];
    },
  };
};

/** Without the right to payloads, it cannot be told whether there is one. */
function result({ state, resultText, resultBase64 }, choices) {
  const shown = state === 'done' && (resultText !== null || resultBase64 || !may('payloads'));
  return shown && contentCard('Result', resultText, resultBase64, choices);
}

function progress(message) {
  if (!message.progress) return null;
  const { done, total } = message.progress;
  const percent = total > 0 ? ` · ${Math.floor((done / total) * 100)}%` : '';
  return card(
    'Progress',
    h('span.figure', `${number(done)} of ${number(total)}${percent}`),
    h('div.padded', h('progress', { value: done, max: total, 'aria-label': 'Progress' })),
  );
}

function details(message) {
  const text = value => value !== null && stored(value);
  const moment = time => time && [relative(time), h('small', date(time))];
  const key = value => value !== null && link('messages', { queue: message.queue, key: value }, stored(value));
  return facts([
    ['Reason', message.reason && words(message.reason)],
    ['Type', stored(message.type)],
    ['Priority', words(message.priority)],
    ['Ordering key', key(message.orderingKey)],
    ['Group', key(message.group)],
    ['Dedup key', text(message.dedupKey)],
    ['Debounce key', text(message.debounceKey)],
    ['Failures', number(message.attempts)],
    ['Sent', moment(message.enqueuedAt)],
    ['Due', isNever(message.dueAt) ? 'When woken' : moment(message.dueAt)],
    ['Expires', moment(message.expiresAt)],
    ['Codec', stored(message.codec)],
  ]);
}

function headers(all) {
  const pairs = Object.entries(all).map(([name, value]) => [stored(name), value === null ? withheld() : stored(value)]);
  return pairs.length > 0 ? facts(pairs) : note('This message has no headers.');
}

/** Newest first, each with the lines that were logged from its start to the start of the next. */
function attempts({ deliveries, holder, log }) {
  const all = holder ? [...deliveries, { startedAt: holder.since, node: holder.node }] : deliveries;
  if (all.length === 0)
    return card(
      'Attempts',
      null,
      note('No delivery has been recorded.'),
      log.length > 0 && h('div.padded', lines(log)),
    );
  const owner = line =>
    Math.max(
      0,
      all.findLastIndex(({ startedAt }) => Date.parse(startedAt) <= Date.parse(line.at)),
    );
  const logs = Map.groupBy(log, owner);
  return card(
    'Attempts',
    null,
    h('ol.attempts', all.map((each, index) => attempt(each, logs.get(index), index === all.length - 1)).reverse()),
  );
}

function attempt({ startedAt, endedAt, node, failed, error, step }, log, latest) {
  const took = endedAt && duration((Date.parse(endedAt) - Date.parse(startedAt)) / 1000);
  return h(
    'li',
    { 'data-key': startedAt },
    h(
      'header',
      !endedAt ? badge('running') : failed ? badge('dead', 'Failed') : badge('done', 'Succeeded'),
      h(
        'span',
        date(startedAt),
        endedAt && [' to ', h('time', { datetime: endedAt, title: date(endedAt) }, clock(endedAt)), ` (${took})`],
      ),
      step && h('span', 'in ', h('strong', stored(step))),
      h('code.faint', stored(node)),
    ),
    failed && (error === null ? withheld() : trace(error, latest)),
    log && lines(log),
  );
}

function trace(error, open) {
  const [first] = error.match(/^\s*[^\n]*/);
  if (first.trim() === error.trim()) return h('p.error', storedLines(error));
  return h('details', { open }, h('summary.error', stored(first)), h('pre.trace', { tabindex: 0 }, storedLines(error)));
}

const lines = log =>
  h(
    'ol.log',
    { tabindex: 0, 'aria-label': 'Log' },
    log.map(({ at, text }) =>
      h('li', h('time', { datetime: at, title: date(at) }, clock(at)), text === null ? withheld() : storedLines(text)),
    ),
  );
