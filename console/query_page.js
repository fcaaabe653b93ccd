// The editor, its result, and what answered it.
import { execute, readTables, records, USERS_STATEMENTS } from './api.js';
import { downloadCsv } from './csv.js';
import { fill, h } from './dom.js';
import { Editor } from './editor.js';
import { count, duration, plural, time } from './format.js';
import { grid } from './grid.js';
import { explainMiss, planView } from './plan.js';
import { chartView, pivotView } from './result_views.js';
import { schemaTree } from './schema_tree.js';
import { lastQuery } from './sql.js';
import { badge, button, empty, notify, problem, sqlLine, table, tabs } from './widgets.js';

const MOST_ROWS = 100000;

// There is one, made at the first visit, so that the result is still there after a look at another page.
let page;

// Adds the time to the microsecond, which only the history has.
async function runTimed(sql, options) {
  const result = await execute(sql, { inSession: true, maxRows: MOST_ROWS + 1, ...options });
  const [entry] = await records(`SELECT elapsed_ms FROM system.history WHERE query_id = ${result.queryId}`).catch(
    () => [],
  );
  return {
    ...result,
    rows: result.rows.slice(0, MOST_ROWS),
    isCut: result.rows.length > MOST_ROWS,
    milliseconds: entry?.elapsed_ms ?? result.milliseconds,
  };
}

function sourceBadge({ fromCache, pushedDown, asOf, indexes, scannedRows }) {
  if (fromCache) return badge('Cache', 'good');
  if (pushedDown) return badge(indexes ? `Index ${indexes} and source` : 'Source', 'warn');
  if (asOf) return badge(`Index ${indexes}, as of ${new Date(asOf).toLocaleString()}`, 'good');
  if (indexes) return badge(`Index ${indexes}`, 'good');
  return scannedRows > 0 && badge('Table', 'warn');
}

function summary(result) {
  const facts = [
    result.columns.length > 0 && (result.isCut ? 'first ' : '') + plural(result.rows.length, 'row'),
    duration(result.milliseconds),
    result.scannedRows > 0 && `${count(result.scannedRows)} scanned`,
  ];
  return [sourceBadge(result), h('span.muted', facts.filter(Boolean).join(' · '))];
}

function comparison(before, after) {
  if (!after.indexes) return h('div.advice', 'The index was built, but this query still reads the tables.');
  const times = `${duration(before.milliseconds)} before, ${duration(after.milliseconds)} after`;
  const factor = before.milliseconds / after.milliseconds;
  const gain = factor >= 2 && Number.isFinite(factor) && `: ${count(Math.round(factor))} times as fast`;
  return h('div.advice.good', h('span', h('strong', 'Accelerated. '), times, gain));
}

class QueryPage {
  #editor = new Editor({
    text: sessionStorage.draft ?? '',
    onChange: (text) => (sessionStorage.draft = text),
    onRun: () => this.#run(),
  });
  #tree = h('aside.card');
  #status = h('div.row.status', { role: 'status' });
  #advice = h('div');
  #output = h('section.card.result', empty('No result yet', 'Write a query and press Ctrl+Enter.'));
  #cancel = h('button', { hidden: true, onclick: () => this.#running.abort() }, 'Cancel');
  #running = new AbortController();
  #toolbar = h(
    'div.row',
    button('Run', () => this.#run(), '.primary'),
    button('History', () => this.#showHistory()),
    this.#cancel,
    this.#status,
  );
  content = [this.#tree, h('div.workspace', this.#editor.element, this.#toolbar, this.#advice, this.#output)];

  async loadTables() {
    const tables = await readTables();
    this.#editor.completeWith(tables.flatMap((each) => [each.name, ...each.columns.map((column) => column.name)]));
    const actions = { insert: (text) => this.#editor.insert(text), run: (sql) => this.open(sql) };
    fill(this.#tree, schemaTree(tables, actions));
  }

  open(sql) {
    this.#editor.replaceAll(sql);
    return this.#run();
  }

  // Gives `work` a signal for Cancel. Other work is refused meanwhile.
  async #cancellable(message, work) {
    if (!this.#cancel.hidden) throw new Error('A statement is still running. Wait for it, or cancel it.');
    this.#running.abort();
    this.#running = new AbortController();
    this.#cancel.hidden = false;
    fill(this.#status, h('span.muted', message));
    try {
      return await work(this.#running.signal);
    } finally {
      this.#cancel.hidden = true;
      fill(this.#status);
    }
  }

  async #run() {
    const { sql, start } = this.#editor.toRun;
    if (!sql.trim() || !this.#cancel.hidden) return;
    fill(this.#advice);
    const query = lastQuery(sql);
    try {
      const result = await this.#cancellable('Running…', (signal) => runTimed(sql, { signal }));
      this.#show(result, query);
      if (query && !result.indexes) this.#adviseOn(query, result);
    } catch (error) {
      fill(this.#output, problem(error));
      if (error.position) this.#editor.markError(start, error.position);
      return;
    }
    if (!query || sql.includes(';')) await this.loadTables().catch((error) => notify(error.message, 'bad'));
  }

  #show(result, query) {
    fill(this.#status, summary(result));
    if (!result.columns.length) {
      fill(this.#output, empty('Done', result.affectedRows > 0 && `${plural(result.affectedRows, 'row')} changed.`));
      return;
    }
    const { bar, panel } = tabs({
      Rows: () => grid(result),
      Bar: () => chartView(result, 'bar'),
      Line: () => chartView(result, 'line'),
      Pivot: () => pivotView(result),
      ...(query && { Plan: () => planView(query, this.#running.signal) }),
    });
    fill(
      this.#output,
      h(
        'header',
        bar,
        button('Download CSV', () => downloadCsv(result), '.quiet'),
      ),
      panel,
    );
  }

  async #adviseOn(query, result) {
    const run = this.#running;
    const miss = await explainMiss(query).catch(() => null); // the result stands without advice
    if (!miss?.reasons.length || run !== this.#running) return;
    const cure = miss.isCurable && button('Accelerate', () => this.#accelerate(query, result), '.primary');
    fill(
      this.#advice,
      h(
        'div.advice',
        h(
          'div',
          miss.reasons.map((reason) => h('div', reason)),
        ),
        cure,
      ),
    );
  }

  async #accelerate(query, first) {
    const [before, after] = await this.#cancellable('Building the index…', async (signal) => {
      const measure = () => runTimed(query, { signal, bypassCache: true });
      const slow = first.fromCache ? await measure() : first;
      await execute(`ACCELERATE ${query}`, { signal, inSession: true });
      return [slow, await measure()];
    });
    this.#show(after, query);
    fill(this.#advice, comparison(before, after));
  }

  async #showHistory() {
    const entries = await records(`SELECT * FROM system.history
      WHERE user_name = CURRENT_USER AND ${USERS_STATEMENTS} ORDER BY started_at DESC LIMIT 100`);
    const columns = {
      Started: (entry) => time(entry.started_at),
      Statement: (entry) => button(sqlLine(entry.sql_text), () => this.#editor.replaceAll(entry.sql_text), '.quiet'),
      Outcome: (entry) =>
        entry.error_state
          ? badge(entry.error_state, 'bad')
          : sourceBadge({
              fromCache: entry.from_cache === 'true',
              pushedDown: entry.pushed_down === 'true',
              indexes: entry.indexes_used,
              scannedRows: entry.rows_scanned,
            }),
      '#Time': (entry) => duration(entry.elapsed_ms),
    };
    const list = table(entries, columns, empty('No history yet', 'The statements that you run will be listed here.'));
    fill(this.#advice);
    fill(this.#output, h('header', h('h2', 'History')), h('div.panel', list));
  }
}

export async function queryPage() {
  page ??= new QueryPage();
  await page.loadTables().catch((error) => notify(error.message, 'bad'));
  return page.content;
}

// Goes to the page and runs the statement there. The editor can only take text once it is on screen.
export function openInEditor(sql) {
  const observer = new MutationObserver(() => {
    if (!page?.content[0].isConnected) return;
    observer.disconnect();
    page.open(sql);
  });
  observer.observe(document.querySelector('main'), { childList: true });
  location.hash = '#query';
}
