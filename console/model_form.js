// The forms that create and edit a model. Each shows the SQL that it will run.
import { execute, readTables } from './api.js';
import { fill, h } from './dom.js';
import { itemName, readDefinition } from './model_definition.js';
import { quote, tablePath, typedName, unquote } from './sql.js';
import { button, card, empty, field, form, heading, highlight, link, options, select } from './widgets.js';

const NUMBER_TYPE = /INT$|^INTEGER|^DECIMAL|^DOUBLE|^REAL/;
const PARTITION_TYPE = /INT$|^INTEGER|^DATE|^TIMESTAMP/;

export const modelAddress = (name) => `#models/show/${encodeURIComponent(name)}`;

// Check boxes, and a line for expressions of the user's own. A choice is {sql, label}.
class Picker {
  #picked;
  #boxes = h('div.picker');
  #more;
  #choices = [];

  constructor(title, example, picked = []) {
    this.#picked = new Set(picked);
    this.#more = h('input', { placeholder: `More, such as ${example}`, 'aria-label': `More ${title.toLowerCase()}` });
    this.element = h('fieldset', h('legend', title), this.#boxes, this.#more);
  }

  offer(choices) {
    this.#choices = choices;
    const box = ({ sql, label }) => {
      const oninput = (event) => (event.target.checked ? this.#picked.add(sql) : this.#picked.delete(sql));
      return h('label', h('input', { type: 'checkbox', checked: this.#picked.has(sql), oninput }), label);
    };
    fill(this.#boxes, choices.map(box));
  }

  get items() {
    const ticked = this.#choices.map(({ sql }) => sql).filter((sql) => this.#picked.has(sql));
    return [...ticked, this.#more.value.trim()].filter(Boolean);
  }
}

// `plan` gives the model's name and the statements.
function modelForm(title, fields, plan) {
  const preview = h('pre.padded');
  const sql = () => plan().statements.join(';\n\n');
  const redraw = () => fill(preview, highlight(sql()));
  async function submit() {
    await execute(sql());
    location.hash = modelAddress(plan().name);
  }
  const element = form(fields, [link('#models', 'Cancel'), h('button.primary', 'Save and build')], submit);
  for (const type of ['input', 'change', 'click']) element.addEventListener(type, redraw);
  redraw();
  return [heading(title), h('div.columns', h('section.card.padded', element), card('SQL', preview))];
}

function columnsOf({ table, alias }) {
  return table.columns.map(({ name, type }) => ({
    name,
    type,
    sql: `${quote(alias)}.${quote(name)}`,
    label: `${alias}.${name}`,
  }));
}

// Keeps the choice if it is still on offer.
function offerColumns(chooser, columns, ...first) {
  const chosen = chooser.value;
  fill(chooser, options([...first, ...columns.map(({ sql, label }) => [sql, label])]));
  if (columns.some(({ sql }) => sql === chosen)) chooser.value = chosen;
}

// A newly chosen table is joined on a name that it shares with an earlier one, if there is any.
function offerKeys({ key, parentKey }, own, earlier) {
  const keyBefore = key.value;
  offerColumns(key, own);
  offerColumns(parentKey, earlier, ['', 'Choose a column']);
  if (key.value === keyBefore) return;
  const namesake = (column) => earlier.find(({ name }) => name.toUpperCase() === column.name.toUpperCase());
  const shared = own.find(namesake);
  if (!shared) return;
  key.value = shared.sql;
  parentKey.value = namesake(shared).sql;
}

function joinRow(tableChoices, onRemove) {
  const join = {
    kind: select(
      [
        ['JOIN', 'Join'],
        ['LEFT JOIN', 'Left join'],
      ],
      null,
      { 'aria-label': 'Kind of join' },
    ),
    chooser: select(tableChoices, null, { 'aria-label': 'Joined table' }),
    key: select([], null, { 'aria-label': 'Its column' }),
    parentKey: select([], null, { 'aria-label': 'Equals column', required: true }),
  };
  const remove = button('Remove', () => onRemove(join), '.quiet');
  join.element = h(
    'div.join',
    h('div.row', join.kind, join.chooser, remove),
    h('div.row', 'on', join.key, '=', join.parentKey),
  );
  return join;
}

class NewModel {
  #tables;
  #tableChoices;
  #fact;
  #joins = [];
  #name = h('input', { name: 'name', required: true, value: 'NEW_MODEL' });
  #joinList = h('div.stack', { onchange: () => this.#update() });
  #dimensions = new Picker('Dimensions', 'YEAR(sold_on) AS sale_year');
  #measures = new Picker('Measures', 'COUNT(DISTINCT buyer)', ['COUNT(*)']);
  #partition = select([]);
  #filter = h('input', { placeholder: 'Optional, such as price > 0' });

  constructor(tables) {
    this.#tables = tables;
    this.#tableChoices = tables.map((table, i) => [i, table.label]);
    this.#fact = select(this.#tableChoices, null, { name: 'fact', onchange: () => this.#update() });
    this.fields = [
      h('div.columns', field('Name', this.#name), field('Fact table', this.#fact)),
      this.#joinList,
      h(
        'div',
        button('Add a join', () => this.#setJoins([...this.#joins, this.#newJoin()])),
      ),
      this.#dimensions.element,
      this.#measures.element,
      h('div.columns', field('Partition by', this.#partition), field('Only rows where', this.#filter)),
    ];
    this.#update();
  }

  #newJoin() {
    const join = joinRow(this.#tableChoices, (removed) =>
      this.#setJoins(this.#joins.filter((each) => each !== removed)),
    );
    const used = this.#roles().map((role) => role.table);
    join.chooser.value = Math.max(
      this.#tables.findIndex((table) => !used.includes(table)),
      0,
    );
    return join;
  }

  #setJoins(joins) {
    this.#joins = joins;
    fill(
      this.#joinList,
      joins.map((join) => join.element),
    );
    this.#update();
  }

  #roles() {
    const tables = [this.#fact, ...this.#joins.map((join) => join.chooser)].map(({ value }) => this.#tables[value]);
    const isFirst = (table, i) => tables.findIndex(({ name }) => name === table.name) === i;
    return tables.map((table, i) => ({ table, alias: isFirst(table, i) ? table.name : `${table.name}_${i + 1}` }));
  }

  #update() {
    const roles = this.#roles();
    for (const [i, join] of this.#joins.entries()) {
      offerKeys(join, columnsOf(roles[i + 1]), roles.slice(0, i + 1).flatMap(columnsOf));
    }
    const facts = columnsOf(roles[0]);
    const columns = roles.flatMap(columnsOf);
    const isNamedTwice = ({ name }) => columns.filter((other) => other.name === name).length > 1;
    const renamed = ({ sql, label }) => ({ label, sql: `${sql} AS ${quote(label.replace('.', '_'))}` });
    this.#dimensions.offer(columns.map((column) => (isNamedTwice(column) ? renamed(column) : column)));
    const sums = facts
      .filter(({ type }) => NUMBER_TYPE.test(type))
      .map(({ sql, name }) => ({ sql: `SUM(${sql})`, label: `SUM(${name})` }));
    this.#measures.offer([{ sql: 'COUNT(*)', label: 'COUNT(*)' }, ...sums]);
    offerColumns(
      this.#partition,
      facts.filter(({ type }) => PARTITION_TYPE.test(type)),
      ['', 'Nothing'],
    );
  }

  plan() {
    const name = typedName(this.#name.value.trim());
    const sources = this.#roles().map(({ table, alias }) => `${tablePath(table)} AS ${quote(alias)}`);
    const list = (word, { items }) => items.length > 0 && `${word} (\n    ${items.join(',\n    ')})`;
    const lines = [
      `CREATE MODEL ${name}`,
      `FROM ${sources[0]}`,
      ...this.#joins.map(
        ({ kind, key, parentKey }, i) => `${kind.value} ${sources[i + 1]}\n    ON ${key.value} = ${parentKey.value || '…'}`,
      ),
      this.#filter.value.trim() && `WHERE ${this.#filter.value}`,
      list('DIMENSIONS', this.#dimensions),
      list('MEASURES', this.#measures),
      this.#partition.value && `PARTITION BY ${this.#partition.value}`,
    ];
    return { name: unquote(name), statements: [lines.filter(Boolean).join('\n  '), `BUILD MODEL ${name} ASYNC`] };
  }
}

export async function newModelPage() {
  const tables = (await readTables()).filter((table) => !table.isView);
  if (!tables.length) return empty('A model needs a table', link('#data', 'Load a file'), ' first.');
  const model = new NewModel(tables.toSorted((a, b) => b.rowCount - a.rowCount));
  return modelForm('New model', model.fields, () => model.plan());
}

export async function editModelPage(name) {
  const definition = await readDefinition(name);
  const lists = [
    ['Dimensions', 'YEAR(sold_on) AS sale_year', definition.dimensions],
    ['Measures', 'COUNT(DISTINCT buyer)', definition.measures],
  ].map(([title, example, before]) => {
    const picker = new Picker(title, example, before);
    picker.offer(before.map((sql) => ({ sql, label: sql })));
    return { word: title.toUpperCase(), before, picker };
  });
  const index = h('input', { placeholder: 'Optional: dimensions, such as region, sale_year' });
  const indexName = h('input', { value: `INDEX_${definition.statements.length}` });

  function changes({ word, before, picker: { items } }) {
    const dropped = before.filter((item) => !items.includes(item)).map(itemName);
    const added = items.filter((item) => !before.includes(item));
    const alter = (verb, list) => list.length > 0 && `ALTER MODEL ${quote(name)} ${verb} ${word} (${list.join(', ')})`;
    return [alter('DROP', dropped), alter('ADD', added)];
  }
  function plan() {
    const creation = `CREATE AGGREGATE INDEX ${typedName(indexName.value)} ON ${quote(name)} (${index.value})`;
    const statements = [...lists.flatMap(changes), index.value.trim() && creation, `BUILD MODEL ${quote(name)} ASYNC`];
    return { name, statements: statements.filter(Boolean) };
  }
  const fields = [
    lists.map(({ picker }) => picker.element),
    field('New index on', index),
    field('Its name', indexName),
  ];
  return modelForm(`Edit ${name}`, fields, plan);
}
