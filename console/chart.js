// Bar and line charts in SVG. A series is {name, values}, with a number or null for each label.
import { h, svg } from './dom.js';
import { count, short } from './format.js';

const MARGIN = { left: 48, right: 16, top: 12, bottom: 26 };
const LABEL_WIDTH = 84;
const WIDEST_BAR = 56;
const MOST_DOTS = 80;
export const MOST_SERIES = 5; // the colours in pages.css

// Round numbers that span the values and zero.
function ticksFor(values) {
  const low = Math.min(0, ...values);
  const high = Math.max(0, ...values) || (low ? 0 : 1);
  const rough = (high - low) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function axes({ labels, ticks, x, y, band, width, height }) {
  const stride = Math.ceil(LABEL_WIDTH / band);
  const room = Math.floor((band * stride) / 7);
  const clip = (label) => (label.length > room ? `${label.slice(0, room - 1)}…` : label);
  return [
    ticks.map((tick) => [
      svg('line', { x1: MARGIN.left, x2: width - MARGIN.right, y1: y(tick), y2: y(tick) }),
      svg('text', { x: MARGIN.left - 8, y: y(tick) + 4, 'text-anchor': 'end' }, short(tick)),
    ]),
    labels.map(
      (label, i) => i % stride === 0 && svg('text', { x: x(i), y: height - 6, 'text-anchor': 'middle' }, clip(label)),
    ),
  ];
}

function bars({ x, y, band }, points, place, seriesCount) {
  const width = Math.min((band * 0.72) / seriesCount, WIDEST_BAR);
  return points.map(({ i, value, tip }) => {
    const left = x(i) + width * (place - seriesCount / 2);
    const height = Math.abs(y(value) - y(0));
    return svg('rect', { x: left, y: y(Math.max(value, 0)), width: width * 0.94, height, rx: 2 }, tip);
  });
}

function line({ x, y }, points) {
  const radius = points.length > MOST_DOTS ? 1 : 3;
  return [
    svg('polyline', { points: points.map(({ i, value }) => `${x(i)},${y(value)}`).join(' ') }),
    points.map(({ i, value, tip }) => svg('circle', { cx: x(i), cy: y(value), r: radius }, tip)),
  ];
}

export function chart({ kind, labels, series, width, height }) {
  const ticks = ticksFor(series.flatMap(({ values }) => values.filter(Number.isFinite)));
  const band = (width - MARGIN.left - MARGIN.right) / labels.length;
  const scale = (height - MARGIN.top - MARGIN.bottom) / (ticks.at(-1) - ticks[0]);
  const x = (i) => MARGIN.left + band * (i + 0.5);
  const y = (value) => height - MARGIN.bottom - (value - ticks[0]) * scale;
  const frame = { labels, ticks, band, x, y, width, height };

  const marks = series.map(({ name, values }, place) => {
    const points = values
      .map((value, i) => ({ i, value, tip: svg('title', {}, `${labels[i]}\n${name}: ${count(value)}`) }))
      .filter(({ value }) => Number.isFinite(value));
    return svg('g', { class: `series-${place}` }, (kind === 'bar' ? bars : line)(frame, points, place, series.length));
  });
  const names = series.map(({ name }) => name);
  return h(
    'figure.chart',
    svg('svg', { viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': names.join(', ') }, axes(frame), marks),
    h(
      'figcaption',
      names.map((name, place) => h('span', h(`i.series-${place}`), name)),
    ),
  );
}
