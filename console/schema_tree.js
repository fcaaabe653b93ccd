// The project's tables and columns, beside the editor.
import { fill, h } from './dom.js';
import { short } from './format.js';
import { quote, tablePath } from './sql.js';
import { button, empty, link } from './widgets.js';

export const previewSql = (table) => `SELECT * FROM ${tablePath(table)} LIMIT 100`;

function tableNode(table, { insert, run }) {
  const size = table.isView ? 'view' : table.rowCount && short(table.rowCount);
  const column = ({ name, type }) =>
    button([h('span', name), h('small', type.toLowerCase())], () => insert(quote(name)), '.quiet');
  return h(
    'details',
    h('summary', h('span', { title: table.label }, table.label), h('small', size)),
    button('Show rows', () => run(previewSql(table)), '.quiet.accent'),
    table.columns.map(column),
  );
}

export function schemaTree(tables, actions) {
  if (!tables.length) return empty('No tables yet', link('#data', 'Load a file'), ' or run CREATE TABLE.');
  const list = h('div.tree');
  const search = h('input', {
    type: 'search',
    placeholder: 'Find a table or column',
    'aria-label': 'Find',
    oninput: draw,
  });
  function draw() {
    const matches = (name) => name.toUpperCase().includes(search.value.toUpperCase());
    const found = tables.filter((table) => matches(table.label) || table.columns.some(({ name }) => matches(name)));
    fill(
      list,
      found.map((table) => tableNode(table, actions)),
    );
  }
  draw();
  return [search, list];
}
