// A result as a chart or a pivot table, with the choice of columns above it.
import { chart, MOST_SERIES } from './chart.js';
import { fill, h } from './dom.js';
import { count } from './format.js';
import { grid } from './grid.js';
import { empty, field, select } from './widgets.js';

const MOST_POINTS = { bar: 200, line: 2000 };
const MOST_PIVOT_COLUMNS = 100;

const choicesOf = (columns) => columns.map((column, i) => [i, column.name]);
const numbersOf = (columns) => choicesOf(columns).filter(([i]) => columns[i].isNumeric);
const needsNumbers = () => empty('Nothing to draw', 'This view needs rows with a column of numbers, such as a SUM.');

function withControls(controls, draw) {
  const output = h('div.output');
  const redraw = () => fill(output, draw());
  redraw();
  const fields = Object.entries(controls).map(([label, control]) => field(label, control));
  return [h('div.controls', { onchange: redraw }, fields), output];
}

export function chartView({ columns, rows }, kind) {
  const numbers = numbersOf(columns);
  if (!numbers.length || !rows.length) return needsNumbers();
  const across = select(
    choicesOf(columns),
    Math.max(
      columns.findIndex((column) => !column.isNumeric),
      0,
    ),
  );
  const measure = select([['all', 'All numbers'], ...numbers]);
  const shown = rows.slice(0, MOST_POINTS[kind]);
  return withControls({ Across: across, Values: measure }, () => {
    const isDrawn = ([i]) => (measure.value === 'all' ? `${i}` !== across.value : `${i}` === measure.value);
    const series = numbers
      .filter(isDrawn)
      .slice(0, MOST_SERIES)
      .map(([i, name]) => ({ name, values: shown.map((row) => (row[i] === null ? null : Number(row[i]))) }));
    return [
      chart({ kind, labels: shown.map((row) => row[across.value] ?? 'NULL'), series, width: 960, height: 270 }),
      shown.length < rows.length && h('p.muted', `The first ${count(shown.length)} rows are drawn.`),
    ];
  });
}

// Decimals are added as scaled integers, so that the sum is exact.
function sum(values) {
  if (!values.length) return null;
  if (!values.every((value) => /^-?\d+(\.\d+)?$/.test(value))) return `${values.reduce((a, b) => a + Number(b), 0)}`;
  const parts = values.map((value) => value.split('.'));
  const scale = parts.reduce((most, [, fraction = '']) => Math.max(most, fraction.length), 0);
  const total = parts.reduce((a, [whole, fraction = '']) => a + BigInt(whole + fraction.padEnd(scale, '0')), 0n);
  const digits = `${total < 0 ? -total : total}`.padStart(scale + 1, '0');
  return (total < 0 ? '-' : '') + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
}

function pivot({ columns, rows }, down, across, measure) {
  const keys = [...new Set(rows.map((row) => row[across]))];
  if (keys.length > MOST_PIVOT_COLUMNS)
    return empty('Too many columns', `Choose a column with at most ${MOST_PIVOT_COLUMNS} different values.`);
  const total = (group = []) => sum(group.map((row) => row[measure]).filter((value) => value !== null));
  const line = ([label, group]) => {
    const cells = Map.groupBy(group, (row) => row[across]);
    return [label, ...keys.map((key) => total(cells.get(key)) ?? ''), total(group)];
  };
  return grid({
    columns: [columns[down], ...[...keys, 'Total'].map((key) => ({ name: key ?? 'NULL', isNumeric: true }))],
    rows: [...Map.groupBy(rows, (row) => row[down]), ['Total', rows]].map(line),
  });
}

export function pivotView(result) {
  const { columns, rows } = result;
  const numbers = numbersOf(columns);
  if (!numbers.length || !rows.length) return needsNumbers();
  if (columns.length < 3) return empty('Nothing to pivot', 'Group by two columns, and add a column of numbers.');
  const down = select(choicesOf(columns), 0);
  const across = select(choicesOf(columns), 1);
  const measure = select(numbers, numbers.at(-1)[0]);
  return withControls({ Rows: down, Columns: across, 'Sum of': measure }, () =>
    pivot(result, down.value, across.value, measure.value),
  );
}
