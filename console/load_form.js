// Previews a file and loads it.
import { markAsOwn, records, upload } from './api.js';
import { fill, h } from './dom.js';
import { bytes, plural } from './format.js';
import { literal, quote, typedName } from './sql.js';
import { button, card, field, form, notify, problem, select } from './widgets.js';

const SAMPLE_BYTES = 1 << 20;
const LARGEST_WHOLE_SAMPLE = 32 << 20;
const PREVIEW_ROWS = 6;
const MODES = [
  ['CREATE', 'Add to its rows'],
  ['CREATE, REPLACE', 'Replace its rows'],
];

// The first lines of a text file. Other formats cannot be cut, so only small ones are previewed.
async function sampleOf(file) {
  if (file.size <= SAMPLE_BYTES) return file;
  if (!/\.(csv|tsv|txt|jsonl|ndjson)$/i.test(file.name)) return file.size <= LARGEST_WHOLE_SAMPLE ? file : null;
  const start = new Uint8Array(await file.slice(0, SAMPLE_BYTES).arrayBuffer());
  return file.slice(0, start.lastIndexOf('\n'.charCodeAt(0)) + 1);
}

function copySql(table, file, ...options) {
  return `COPY ${table} FROM ${literal(file.name)} (${options.filter((option) => option.trim()).join(', ')})`;
}

// The server infers the columns, by loading the sample into a table that is then dropped.
async function preview(file, options) {
  const sample = await sampleOf(file);
  if (!sample) return h('p.muted', 'This file is too large to preview. Its columns are found as it loads.');
  const scratch = quote(`CONSOLE_PREVIEW_${crypto.getRandomValues(new Uint32Array(1))[0]}`);
  const statements = [copySql(scratch, file, 'CREATE', options), `SELECT * FROM ${scratch} LIMIT ${PREVIEW_ROWS}`];
  try {
    const { columns, rows } = await upload(statements.map(markAsOwn).join('; '), sample);
    const look = (column) => (column.isNumeric ? '.number' : '');
    const head = h(
      'tr',
      columns.map((column) => h(`th${look(column)}`, h('strong', column.name), h('div', column.type))),
    );
    const body = rows.map((row) =>
      h(
        'tr',
        row.map((value, i) => h(`td${look(columns[i])}`, value)),
      ),
    );
    return h('div.scroll.preview', h('table', h('thead', head), h('tbody', body)));
  } finally {
    await records(`DROP TABLE IF EXISTS ${scratch}`);
  }
}

// COPY answers with a count, or with a row if it has more to say.
function announce(table, { affectedRows, rows }) {
  const [loaded, rejected, leftOut] = rows[0] ?? [affectedRows];
  const remarks = [
    Number(rejected) > 0 && `Rejected ${plural(rejected, 'row')}.`,
    leftOut && `Left out columns that the table lacks: ${leftOut}.`,
  ].filter(Boolean);
  notify([`Loaded ${plural(loaded, 'row')} into ${table}.`, ...remarks].join(' '), remarks.length ? 'bad' : 'good');
}

// Calls `onEnd` after a load, or when the user gives up.
export function loadForm(file, onEnd) {
  const suggested = file.name
    .replace(/\..*/, '')
    .replace(/\W+/g, '_')
    .replace(/^(?=\d|$)/, 'T')
    .toUpperCase();
  const options = h('input', { placeholder: "Optional, such as DATE_ORDER 'dmy'", onchange: showPreview });
  const sample = h('div');
  const progress = h('progress', { hidden: true, 'aria-label': 'Upload' });

  async function showPreview() {
    fill(sample, h('p.muted', 'Reading the file…'));
    fill(sample, await preview(file, options.value).catch(problem));
  }
  // Once the file is sent, the server loads it and the bar has no value.
  const onProgress = (part) => (part < 1 ? (progress.value = part) : progress.removeAttribute('value'));
  async function submit({ table, mode }) {
    progress.hidden = false;
    const loading = upload(copySql(typedName(table), file, mode, options.value), file, onProgress);
    announce(table, await loading.finally(() => (progress.hidden = true)));
    onEnd();
  }

  showPreview();
  const fields = h(
    'div.columns',
    field('Table', h('input', { name: 'table', required: true, value: suggested })),
    field('If the table exists', select(MODES, null, { name: 'mode' })),
    field('COPY options', options),
  );
  const actions = [progress, button('Cancel', onEnd), h('button.primary', 'Load')];
  return card(file.name, h('div.padded', form([sample, fields], actions, submit)), h('span.muted', bytes(file.size)));
}
