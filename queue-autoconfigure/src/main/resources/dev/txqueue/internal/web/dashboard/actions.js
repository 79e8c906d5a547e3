// The buttons that change something. Whatever cannot be undone, or touches many messages, asks first.
import { get, given, post } from './api.js';
import { ask, perform } from './dialogs.js';
import { h } from './dom.js';
import { stored, unspell } from './text.js';
import { action, field, input, messageLink, named, select } from './widgets.js';

/** In a list it asks all the same, since a refresh can move another row under the pointer. */
const harmless = (verb, inList, title, body, change, key) =>
  action(verb, () => (inList ? ask({ title, body: h('p', body), verb }, change) : perform(change)), 'plain', key);

export const redrive = (id, inList) =>
  harmless('Redrive', inList, `Redrive message #${id}?`, 'It runs again, with its attempts reset.', async () => {
    await post(`messages/${id}/redrive`);
    return ['Redrove message ', messageLink(id)];
  });

export const runNow = (id, inList) =>
  harmless('Run now', inList, `Run message #${id} now?`, 'Its delay ends.', async () => {
    await post(`messages/${id}/run-now`);
    return ['Message ', messageLink(id), ' is due now'];
  });

export const discard = id =>
  action(
    'Discard',
    () =>
      ask(
        {
          title: `Discard message #${id}?`,
          body: h('p', 'The dead letter is deleted for good. If it holds back an ordering key, the next message runs.'),
          verb: 'Discard',
          danger: true,
        },
        async () => {
          await post(`messages/${id}/discard`);
          return `Discarded message #${id}`;
        },
      ),
    'danger',
  );

export const cancel = id =>
  action(
    'Cancel',
    () =>
      ask(
        {
          title: `Cancel message #${id}?`,
          body: h('p', 'It is deleted for good. If it is running, its listener is told to stop. A workflow’s calls end too.'),
          verb: 'Cancel the message',
          danger: true,
        },
        async () => {
          const { result } = await post(`messages/${id}/cancel`);
          return result === 'cancelled' ? `Cancelled message #${id}` : `Told message #${id} to stop`;
        },
      ),
    'danger',
  );

const PAUSES = [
  ['', 'Until it is resumed'],
  ['5m', '5 minutes'],
  ['30m', '30 minutes'],
  ['2h', '2 hours'],
  ['1d', '1 day'],
];

export const askToPause = (title, body, change) =>
  ask({ title, body: [body, field('For how long', select('duration', '', PAUSES))], verb: 'Pause' }, change);

export function pauseOrResume({ name: queue, paused }, inList) {
  if (paused) {
    const resume = async () => {
      await post('queues/resume', { queue });
      return ['Resumed ', stored(queue)];
    };
    return harmless('Resume', inList, 'Resume the queue?', [named(queue), ' runs again.'], resume, 'Pause');
  }
  const body = h('p', 'No node takes new messages from ', named(queue), '. Running deliveries finish.');
  return action('Pause', () =>
    askToPause('Pause the queue?', body, async ({ duration }) => {
      await post('queues/pause', given({ queue, duration }));
      return ['Paused ', stored(queue)];
    }),
  );
}

export const unsubscribe = ({ topic, queue }) =>
  action(
    'Remove',
    () =>
      ask(
        {
          title: 'Remove the subscription?',
          body: h(
            'p',
            named(queue),
            ' gets no more messages from ',
            named(topic),
            ' until a node that declares it starts.',
          ),
          verb: 'Remove',
          danger: true,
        },
        async () => {
          await post('subscriptions/remove', { topic, queue });
          return 'Removed the subscription';
        },
      ),
    'danger',
  );

export const send = queue =>
  action(
    'Send a message',
    () =>
      ask(
        {
          title: 'Send a message',
          body: [
            h(
              'div.fields',
              field(
                'To a',
                select('to', 'queue', [
                  ['queue', 'Queue'],
                  ['topic', 'Topic'],
                ]),
              ),
              field('Name', input('name', queue, { required: true, autofocus: true })),
              field('Type', input('type', '', { placeholder: 'None' })),
              field(
                'Priority',
                select('priority', 'normal', [
                  ['high', 'High'],
                  ['normal', 'Normal'],
                  ['low', 'Low'],
                ]),
              ),
            ),
            field(
              'Payload, as JSON',
              h('textarea', { name: 'payload', rows: 5, required: true, spellcheck: 'false' }, '{}'),
            ),
            h(
              'details',
              h('summary', 'Delay, keys and headers'),
              h(
                'div.fields',
                field('Delay', input('delay', '', { placeholder: '5m' })),
                field('Time to live', input('ttl', '', { placeholder: '1h' })),
                field('Ordering key', input('orderingKey')),
                field('Dedup key', input('dedupKey')),
              ),
              field(
                'Headers',
                h('textarea', { name: 'headers', rows: 2, placeholder: 'name: value', spellcheck: 'false' }),
              ),
            ),
          ],
          verb: 'Send',
        },
        async ({ to, name, payload, headers, ...options }) => {
          requireJson(payload);
          const envelope = given({ [to]: trim(name), headers: readHeaders(headers), ...options });
          const { id, duplicate } = await post('messages', withPayload(envelope, payload));
          if (to === 'topic' && !duplicate && (await reachedNobody(id))) {
            return ['No queue is subscribed to the topic, so it became dead letter ', messageLink(id)];
          }
          return [duplicate ? 'Not sent: its dedup key is taken by ' : 'Sent message ', messageLink(id)];
        },
      ),
    'primary',
  );

/** A message that cannot be found has been handled already. */
const reachedNobody = id =>
  get(`messages/${id}`).then(
    ({ reason }) => reason === 'no-subscriber',
    () => false,
  );

/** String.trim() would also take characters that a name may end in. */
const trim = text => text.replace(/^ +| +$/g, '');

/** The payload goes as it was typed: parsing it would round a large number. */
export const withPayload = (envelope, json) => `${JSON.stringify(envelope).slice(0, -1)},"payload":${json}}`;

export function requireJson(text) {
  try {
    JSON.parse(text);
  } catch (error) {
    throw new Error(`The payload is not JSON. ${error.message}`);
  }
}

function readHeaders(text) {
  return Object.fromEntries(
    text
      .split('\n')
      .filter(line => line.trim())
      .map(line => {
        const colon = line.indexOf(':');
        if (colon < 1) throw new Error('Write each header on a line of its own, as name: value');
        return [line.slice(0, colon), line.slice(colon + 1)].map(trim).map(unspell);
      }),
  );
}
