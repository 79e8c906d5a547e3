// Why a queue's messages are not running, as far as the cluster's shared state tells.
import { age } from './depth.js';
import { h } from './dom.js';
import { number } from './format.js';
import { stored } from './text.js';
import { card, count, link, messageLink, relative } from './widgets.js';

/** A message that has been ready for less is simply on its way. */
const NOTICEABLE_SECONDS = 5;
const MAX_NAMED = 3;

export function whyWaiting(queue, groups, [held], settings) {
  const { name, paused, pausedUntil, nodes, ready, scheduled, blocked, running, oldestReadySeconds } = queue;
  if (ready + scheduled + blocked === 0) return null;
  const those = state =>
    link('messages', { queue: name, state }, `${count(queue[state], queue.cappedStates.includes(state))} ${state}`);
  const stopped = groups.filter(group => group.paused);
  const spent = groups.filter(group => group.nextPermitAt);
  const behind = !paused && nodes > 0 && ready > 0 && oldestReadySeconds >= NOTICEABLE_SECONDS;
  const limit = name => settings.map(({ values }) => values[name]).find(Boolean);
  const slots = settings.reduce((sum, each) => sum + each.nodes.length * each.values.concurrency, 0);
  const atClusterLimit = running >= limit('cluster-concurrency');
  const waits = [those('ready'), `, the oldest for ${age(oldestReadySeconds)}, and ${number(running)} running. `];
  const reasons = Object.entries({
    'A pause': paused && ['The queue is paused', pausedUntil ? [', and resumes ', relative(pausedUntil)] : null, '.'],
    'No listener': nodes === 0 && 'No live node listens to the queue. Only a receiver can take its messages.',
    'A rate limit': behind && limit('rate-limit') && [waits, `The rate-limit is ${limit('rate-limit')}.`],
    'The cluster’s limit': behind && atClusterLimit && [waits, `The cluster-concurrency is ${limit('cluster-concurrency')}.`],
    'No free slot': behind &&
      !atClusterLimit &&
      (running >= slots || !limit('rate-limit')) && [waits, slots > 0 && `The nodes’ concurrency adds up to ${number(slots)}.`],
    'A held key': held?.waiting > 0 && [
      ['Dead letter ', messageLink(held.deadLetterId), ' holds back ', stored(held.key), '. '],
      link('dead-letters', { queue: name }, 'Show all held keys'),
    ],
    'Paused groups': stopped.length > 0 && names(stopped),
    'A group’s rate': spent.length > 0 && ['Out of permits: ', names(spent)],
    'A key or a group': blocked > 0 && [those('blocked'), ', until an ordering key or a group lets them run.'],
    'Not due yet': scheduled > 0 && [those('scheduled'), ': delayed, to be retried, or a workflow that waits.'],
  }).filter(([, text]) => text);
  const items = reasons.map(([reason, text]) => h('li', { 'data-key': reason }, h('strong', reason), h('p', text)));
  return items.length > 0 && card('Why messages wait', null, h('ul.reasons', items));
}

const names = groups => [
  groups.slice(0, MAX_NAMED).map(({ group }, index) => [index > 0 && ', ', stored(group)]),
  groups.length > MAX_NAMED && ' and more',
];
