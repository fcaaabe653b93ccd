// Loading files, and the project's tables, sources and streams.
import { execute, readTables, recordsIfAllowed } from './api.js';
import { fill, h } from './dom.js';
import { count } from './format.js';
import { loadForm } from './load_form.js';
import { openInEditor } from './query_page.js';
import { previewSql } from './schema_tree.js';
import { quote } from './sql.js';
import { badge, button, card, empty, heading, live, stateBadge, table } from './widgets.js';

const POLL_MILLISECONDS = 5000;

function dropZone(onFile) {
  const input = h('input', { type: 'file', onchange: () => input.files.length && onFile(input.files[0]) });
  const zone = h(
    'label.drop',
    input,
    empty('Drop a file here, or choose one', 'CSV, TSV, JSON Lines, Excel or Parquet'),
  );
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add('over');
  };
  zone.ondragleave = () => zone.classList.remove('over');
  zone.ondrop = (event) => {
    event.preventDefault();
    if (event.dataTransfer.files.length) onFile(event.dataTransfer.files[0]);
  };
  return zone;
}

function tablesCard(tables) {
  const columns = {
    Table: (each) => [each.label, ' ', each.isView && badge('view')],
    Columns: (each) => h('code.line', each.columns.map((column) => column.name).join(', ')),
    '#Rows': (each) => count(each.rowCount),
    '#': (each) => button('Query', () => openInEditor(previewSql(each)), '.quiet.accent'),
  };
  return card('Tables', table(tables, columns, empty('No tables yet', 'Drop a file above to make the first.')));
}

function sourcesCard(sources, onSynced) {
  // Only those who may sync a source are told its address.
  const sync = (source) =>
    source.address &&
    button('Sync', () => execute(`SYNC SOURCE ${quote(source.source_name)}`).then(onSynced), '.quiet');
  const columns = {
    Source: (source) => [source.source_name, ' ', source.is_writable === 'true' && badge('writable')],
    Kind: (source) => source.kind,
    Address: (source) => source.address,
    Catalog: (source) => source.remote_catalog,
    '#Tables': (source) => count(source.table_count),
    '#': sync,
  };
  const none = empty('No sources', 'CREATE SOURCE reads the tables of Trino, Spark or an ODBC database.');
  return sources && card('Sources', table(sources, columns, none));
}

function streamsCard(streams, refresh) {
  function toggle(stream) {
    const verb = stream.state === 'PAUSED' ? 'Resume' : 'Pause';
    return button(verb, () => execute(`${verb} STREAM ${quote(stream.stream_name)}`).then(refresh), '.quiet');
  }
  const columns = {
    Stream: (stream) => stream.stream_name,
    Topic: (stream) => stream.topic,
    Table: (stream) => stream.table_name,
    State: (stream) => [stateBadge(stream.state), ' ', stream.error],
    '#Loaded': (stream) => count(stream.messages_loaded),
    '#Rejected': (stream) => count(stream.messages_rejected),
    '#Lag': (stream) => count(stream.messages_behind),
    '#': toggle,
  };
  const none = empty('No streams', 'CREATE STREAM loads a Kafka topic into a table as messages arrive.');
  return streams && card('Streams', table(streams, columns, none));
}

export async function dataPage() {
  const loader = h('div');
  const lists = h('div.stack');
  async function reset() {
    fill(
      loader,
      dropZone((file) => fill(loader, loadForm(file, reset))),
    );
    const streams = live(() => recordsIfAllowed('SELECT * FROM system.streams'), streamsCard, POLL_MILLISECONDS);
    const sources = live(
      () => recordsIfAllowed('SELECT * FROM system.sources'),
      (found) => sourcesCard(found, reset),
    );
    fill(lists, await Promise.all([live(readTables, tablesCard), sources, streams]));
  }
  await reset();
  return [heading('Data'), loader, lists];
}
