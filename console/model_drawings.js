// A model's join diagram and its segment timeline.
import { h } from './dom.js';
import { bytes, plural } from './format.js';
import { empty } from './widgets.js';

function drawRole(role, roles) {
  const joined = roles.filter((other) => other.parent === role);
  const edge = role.parent && h('div.edge', h('small', role.isLeft ? 'left join' : 'join'), h('code', role.condition));
  const note = role.parent ? role.alias !== role.table && `as ${role.alias}` : 'fact table';
  return h(
    'div.branch',
    edge,
    h(role.parent ? 'div.role' : 'div.role.fact', h('strong', role.table), h('small', note)),
    joined.length > 0 &&
      h(
        'div.branches',
        joined.map((other) => drawRole(other, roles)),
      ),
  );
}

export const joinDiagram = (roles) => h('div.diagram', drawRole(roles[0], roles));

// A bound is a date, a timestamp or an integer; NULL is open.
function position(bound, open) {
  if (bound === null) return open;
  return /^-?\d+$/.test(bound) ? Number(bound) : Date.parse(bound.length > 10 ? `${bound.replace(' ', 'T')}Z` : bound);
}

// The segments in order, with a MISSING span for each gap and for rows that came after them.
function spansOf(segments, uncoveredRows) {
  const start = (segment) => position(segment.range_from, -Infinity);
  const spans = [];
  let reached = { at: -Infinity, bound: null };
  for (const segment of segments.toSorted((a, b) => start(a) - start(b) || a.first_commit - b.first_commit)) {
    if (start(segment) > reached.at)
      spans.push({ state: 'MISSING', range_from: reached.bound, range_to: segment.range_from });
    spans.push(segment);
    const end = position(segment.range_to, Infinity);
    if (end > reached.at) reached = { at: end, bound: segment.range_to };
  }
  if (reached.at < Infinity) spans.push({ state: 'MISSING', range_from: reached.bound, range_to: null });
  if (uncoveredRows > 0 && spans.every((span) => span.state === 'FRESH'))
    spans.push({ state: 'MISSING', label: 'New rows' });
  return spans;
}

function rangeText(from, to) {
  if (from && to) return `${from} to ${to}`;
  if (from) return `From ${from}`;
  return to ? `Before ${to}` : 'Whole range';
}

function drawSpan({ state, label, range_from: from, range_to: to, source_rows: rows, bytes: size }) {
  const range = label ?? rangeText(from, to);
  const detail = rows ? `${plural(rows, 'row')} · ${bytes(size)}` : 'not built';
  const title = `${range}: ${state.toLowerCase()}, ${detail}`;
  return h(`div.span.${state.toLowerCase()}`, { title }, h('strong', range), h('small', detail));
}

export function timeline(segments, uncoveredRows) {
  if (!segments.length) return empty('Nothing is built', 'Press Build. Until then, queries read the tables.');
  const key = { fresh: 'Built', stale: 'Stale', missing: 'Missing' };
  return h(
    'div.padded.stack',
    h('div.timeline', spansOf(segments, uncoveredRows).map(drawSpan)),
    h(
      'div.row.muted',
      Object.entries(key).map(([look, label]) => h('span', h(`i.swatch.${look}`), label)),
    ),
  );
}
