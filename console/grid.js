// A table of results that holds elements only for the rows in view.
import { fill, h } from './dom.js';

const ROW_HEIGHT = 28; // as in query.css
const SPARE_ROWS = 8;
const SAMPLED_ROWS = 200;
const MOST_SHOWN_CHARACTERS = 1000;

function columnWidth(column, values) {
  const longest = Math.max(column.name.length + 2, ...values.map((value) => value?.length ?? 0));
  return `${Math.min(Math.max(longest, 8), 60) + 5}ch`;
}

function cell(column, value) {
  const text = value?.slice(0, MOST_SHOWN_CHARACTERS);
  const look = (column.isNumeric ? '.number' : '') + (value === null ? '.null' : '');
  return h(`div${look}`, { role: 'cell', title: text }, text ?? 'NULL');
}

export function grid({ columns, rows }) {
  const sample = rows.slice(0, SAMPLED_ROWS);
  const widths = columns.map((column, i) =>
    columnWidth(
      column,
      sample.map((row) => row[i]),
    ),
  );
  const style = { gridTemplateColumns: `${`${rows.length}`.length + 4}ch ${widths.join(' ')}` };
  const line = (label, cells) => h('div.grid-row', { role: 'row', style }, h('div.number.muted', label), cells);
  const title = (column) =>
    h(column.isNumeric ? 'div.number' : 'div', { role: 'columnheader', title: column.type }, column.name);

  const head = h('div.grid-head', line('', columns.map(title)));
  const body = h('div.grid-body', { style: { height: `${rows.length * ROW_HEIGHT}px` } });
  const element = h(
    'div.grid',
    { role: 'table', 'aria-rowcount': rows.length, tabindex: 0, onscroll: draw },
    head,
    body,
  );

  function draw() {
    const first = Math.max(Math.floor(element.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const shown = rows.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    fill(
      body,
      shown.map((row, n) =>
        line(
          first + n + 1,
          row.map((value, i) => cell(columns[i], value)),
        ),
      ),
    );
  }
  draw();
  return element;
}
