// A queue's settings, as the nodes that listen to it have told them.
import { h } from './dom.js';
import { stored } from './text.js';
import { badge, card, facts, note } from './widgets.js';

export function settingsCard(settings) {
  const differ = settings.length > 1;
  const odd = (name, value) => settings.some(({ values }) => values[name] !== value);
  return card(
    'Settings in force',
    differ && badge('blocked', 'Nodes differ'),
    settings.length === 0 && note('No live node has told any. They come from the nodes that listen to the queue.'),
    settings.map(({ nodes, values }) => [
      differ && h('h3', 'On ', nodes.map((node, index) => [index > 0 && ', ', h('code', stored(node))])),
      h('div.settings', Object.entries(values).map(([name, value]) => facts([[name, odd(name, value) ? badge('blocked', value) : value]]))),
    ]),
  );
}
