// What a message's page adds for a workflow, or for a workflow's call.
import { requireJson, withPayload } from './actions.js';
import { find, get, may, post } from './api.js';
import { ask } from './dialogs.js';
import { h } from './dom.js';
import { date, number, plural } from './format.js';
import { abridged, nothing, stored } from './text.js';
import { recordName, stateBadge } from './timeline.js';
import { action, badge, card, field, input, messageLink, named, pager, relative, table, withheld } from './widgets.js';

const CALLS_PER_PAGE = 10;

/** Null for a plain message. Each open call comes with its message, which has its state and progress. */
export async function readWorkflow(id, after) {
  const workflow = await find(`messages/${id}/workflow`);
  if (!workflow) return null;
  const hasCalls = workflow.records.some(({ calls }) => calls > 0);
  const found = hasCalls ? (await get(`messages/${id}/calls`, { after, limit: CALLS_PER_PAGE + 1 })).calls : [];
  const calls = found.slice(0, CALLS_PER_PAGE);
  for (const call of calls) call.message = call.state === 'waiting' ? await find(`messages/${call.id}`) : null;
  return { ...workflow, calls, after, next: found.length > calls.length ? calls.at(-1).id : null };
}

export function waitCard({ waitingFor: wait, openCalls }) {
  if (!wait) return null;
  const what = { sleep: 'The end of the sleep ', signal: 'The signal ', call: 'The call ', 'call-all': 'The calls of ' };
  const ended = Math.max(wait.calls - openCalls, 0);
  const until = wait.deadline ? ['Until ', date(wait.deadline), ', ', relative(wait.deadline)] : 'With no deadline';
  return card(
    'Waiting for',
    wait.calls > 1 && h('span.figure', `${number(ended)} of ${number(wait.calls)} ended`),
    h('div.padded', h('p', what[wait.kind], named(wait.name)), h('small', 'Began ', relative(wait.beganAt), '. ', until)),
    wait.calls > 1 && h('div.padded', h('progress', { value: ended, max: wait.calls, 'aria-label': 'Calls ended' })),
  );
}

export function callsCard({ id, calls, openCalls, after, next }) {
  if (calls.length === 0 && !after) return null;
  return card(
    'Calls',
    h('span.faint', `${number(openCalls)} open`),
    table(calls, call => call.id, [
      ['Message', call => messageLink(call.id), 'lead'],
      ['Of', recordName],
      ['State', call => (call.message ? badge(call.message.state) : stateBadge(call.state))],
      ['Progress or outcome', outcome, 'wide'],
    ]),
    (after || next) && h('footer', h('span', 'In the order of sending'), pager('message', { id }, after, next)),
  );
}

function outcome({ state, message, result, error }) {
  if (message?.progress) {
    const { done, total } = message.progress;
    const bar = h('progress', { value: done, max: total, 'aria-label': 'Progress' });
    return [bar, h('small', `${number(done)} of ${number(total)}`)];
  }
  if (state === 'waiting') return message?.attempts > 0 ? plural(message.attempts, 'failure') : nothing();
  if (!may('payloads')) return withheld();
  return (error ?? result) === null ? nothing() : h('code', abridged(error ?? result));
}

export const signalsCard = ({ signals }) =>
  signals.length > 0 &&
  card(
    'Signals not taken yet',
    null,
    table(signals, ({ sentAt }) => sentAt, [
      ['Signal', ({ name }) => stored(name), 'lead'],
      ['Sent', ({ sentAt }) => relative(sentAt)],
    ]),
  );

export function signal({ id, state }, { waitingFor }) {
  const body = () => [
    field('Name', input('name', waitingFor?.kind === 'signal' ? waitingFor.name : '', { required: true })),
    field('Payload, as JSON', h('textarea', { name: 'payload', rows: 5, required: true, spellcheck: 'false' }, '{}')),
  ];
  async function send({ name, payload }) {
    requireJson(payload);
    await post(`messages/${id}/signal`, withPayload({ name }, payload));
    return ['Sent the signal ', stored(name)];
  }
  const onclick = () => ask({ title: `Signal workflow #${id}`, body: body(), verb: 'Send' }, send);
  return state !== 'done' && action('Send a signal', onclick, 'primary');
}
