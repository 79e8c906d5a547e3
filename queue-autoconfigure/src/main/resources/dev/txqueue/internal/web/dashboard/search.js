// One box for an id, a key or a text. Each reading of what was typed has its own list.
import { find, given, may } from './api.js';
import { h } from './dom.js';
import { TEXT_SEARCH_INTERVAL, messageTable, search, stoppedEarly } from './messages.js';
import { MAX_ID, actions, card, field, heading, input, link, note, searchForm, sentBetween, withheld } from './widgets.js';

const ROWS = 10;
const BY_KEY = 'With this key';
const BY_TEXT = 'In a payload or an error';

export default ({ for: wanted, sentFrom, sentUntil }) => ({
  title: 'Search',
  section: 'search',
  interval: TEXT_SEARCH_INTERVAL,
  async draw(showSoFar) {
    const span = given({ sentFrom, sentUntil });
    // Functions, since an element that has been shown once cannot be shown again.
    const found = wanted ? [await byId(wanted)] : [];
    const content = (...pending) => [
      heading('Search', 'In every queue, the dead letters and history. Case matters'),
      searchForm(
        'search',
        field('An id, a key, or text in a payload or an error', input('for', wanted, { autofocus: !wanted })),
        sentBetween(span),
        actions(h('button.primary', 'Search')),
      ),
      found.map(draw => draw?.()),
      pending.map(title => card(title, null, note('Searching…'))),
    ];
    if (wanted) {
      showSoFar(content(BY_KEY, BY_TEXT));
      found.push(await matches(BY_KEY, { key: wanted, ...span }));
      showSoFar(content(BY_TEXT));
      found.push(may('payloads') ? await matches(BY_TEXT, { contains: wanted, ...span }) : () => card(BY_TEXT, null, note(withheld())));
    }
    return content();
  },
});

/** An id names one message, whenever that was sent. */
async function byId(wanted) {
  const id = wanted.match(/^ *#?(\d+) *$/)?.[1];
  if (!id || BigInt(id) > MAX_ID) return null;
  const message = await find(`messages/${id}`);
  const rows = message && [{ ...message, lastError: message.deliveries.at(-1)?.error ?? null, endedAt: endOf(message) }];
  return () => card('With this id', null, rows ? messageTable(rows, { withQueue: true }) : note('None.'));
}

const endOf = ({ state, deliveries }) => (['dead', 'done'].includes(state) ? deliveries.at(-1)?.endedAt : null);

async function matches(title, filter) {
  const { rows, next, failure } = await search(filter, null, ROWS);
  const none = () => (next ? stoppedEarly() : note(failure ?? 'None.'));
  return () =>
    card(
      title,
      (next || rows.length > 0) && link('messages', filter, next ? 'Search further' : 'Show as a list'),
      rows.length > 0 ? messageTable(rows, { withQueue: true }) : none(),
    );
}
