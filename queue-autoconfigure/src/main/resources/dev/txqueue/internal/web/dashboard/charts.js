import { h } from './dom.js';
import { clock, number, rate } from './format.js';
import { address, card, empty } from './widgets.js';

const POINTS = 60;
const HEIGHT = 100;
const WINDOWS = ['5m', '15m', '1h'];

export const windowOf = values => (WINDOWS.includes(values.window) ? values.window : WINDOWS[0]);

/** The throughput and failure charts, from an answer to /throughput. */
export function charts({ steps, stepSeconds }, page, values) {
  const size = Math.max(1, Math.round(steps.length / POINTS));
  const buckets = [];
  for (let end = steps.length; end >= size; end -= size) buckets.unshift(steps.slice(end - size, end));
  const windows = h(
    'nav.segments',
    { 'aria-label': 'Time window' },
    WINDOWS.map(window =>
      h(
        'a',
        { href: address(page, { ...values, window }), 'aria-current': window === windowOf(values) && 'true' },
        window,
      ),
    ),
  );
  return h(
    'div.pair',
    card('Throughput', windows, chart(buckets, stepSeconds, { sent: 'Sent', acked: 'Acknowledged' }, lines)),
    card('Failures', null, chart(buckets, stepSeconds, { retried: 'Retried', dead: 'Dead letters' }, bars)),
  );
}

const total = (steps, name) => steps.reduce((sum, step) => sum + step[name], 0);

function chart(buckets, stepSeconds, labels, draw) {
  if (buckets.length === 0) return empty('No data yet');
  const names = Object.keys(labels);
  const seconds = buckets.map(steps => steps.filter(({ reported }) => reported).length * stepSeconds);
  // Null where no node reported, which is not the same as zero.
  const rates = buckets.map((steps, x) => (seconds[x] > 0 ? names.map(name => total(steps, name) / seconds[x]) : null));
  const gaps = buckets.flatMap((steps, x) => (steps.every(({ reported }) => reported) ? [] : x));
  const { peak, shapes } = draw(rates, names);
  const top = roundUp(peak);
  const totals = names.map(name => total(buckets.flat(), name));
  const summary = names.map((name, series) => `${labels[name]}: ${number(totals[series])}`).join(', ');
  const readout = index =>
    [
      clock(buckets[index][0].at),
      ...(rates[index]?.map((value, series) => `${labels[names[series]]}: ${rate(value)}/s`) ?? ['Not reported']),
    ].join('\n');
  return h(
    'figure.chart',
    h(
      'figcaption',
      names.map((name, series) => h(`span.legend.${name}`, labels[name], h('strong', number(totals[series])))),
      gaps.length > 0 && h('span.unreported.legend', 'Not reported'),
    ),
    h(
      'div.scale',
      [top, top / 2, 0].map(value => h('span', `${rate(value)}/s`)),
    ),
    h(
      'svg',
      { viewBox: `0 0 ${rates.length} ${HEIGHT}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': summary },
      h('path.gaps', { d: gaps.map(x => `M${x} 0h1V${HEIGHT}h-1Z`).join('') }),
      h('path.grid', { d: [0, HEIGHT / 2, HEIGHT].map(y => `M0 ${y}H${rates.length}`).join('') }),
      shapes(value => HEIGHT - (value / top) * HEIGHT),
      rates.map((_, x) => h('rect.probe', { x, y: 0, width: 1, height: HEIGHT }, h('title', readout(x)))),
    ),
    h(
      'div.times',
      [0, buckets.length >> 1, buckets.length - 1].map(index => h('span', clock(buckets[index][0].at))),
    ),
  );
}

function lines(rates, names) {
  return {
    peak: Math.max(0, ...rates.flat()),
    shapes: y =>
      names.map((name, series) => {
        const path = (start, end) =>
          rates
            .map((point, x) => {
              if (!point) return '';
              const [from, to] = [rates[x - 1] ? '' : start(x, y(point[series])), rates[x + 1] ? '' : `H${x + 1}${end}`];
              return `${from}L${x + 0.5} ${y(point[series])}${to}`;
            })
            .join('');
        const area = path((x, top) => `M${x} ${HEIGHT}V${top}`, `V${HEIGHT}Z`);
        const line = path((x, top) => `M${x} ${top}`, '');
        return h(`g.${name}`, h('path.area', { d: area }), h('path.line', { d: line }));
      }),
  };
}

function bars(rates, names) {
  const upTo = (point, series) => (point ?? []).slice(0, series).reduce((sum, value) => sum + value, 0);
  return {
    peak: Math.max(...rates.map(point => upTo(point, names.length))),
    shapes: y =>
      names.map((name, series) =>
        h(
          `g.${name}`,
          h('path.bars', {
            d: rates
              .map((point, x) => `M${x + 0.15} ${y(upTo(point, series))}h.7V${y(upTo(point, series + 1))}h-.7Z`)
              .join(''),
          }),
        ),
      ),
  };
}

/** To a value whose half is round too. */
function roundUp(peak) {
  const power = 10 ** Math.floor(Math.log10(Math.max(peak, 0.1)));
  return peak === 0 ? 1 : power * [1, 2, 3, 4, 6, 8, 10].find(factor => factor * power >= peak);
}
