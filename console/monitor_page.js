// The project's last half hour, and what is running now.
import { execute, records, USERS_STATEMENTS } from './api.js';
import { chart } from './chart.js';
import { h } from './dom.js';
import { bytes, count, duration, instant, time } from './format.js';
import { jobsCard, readJobs } from './jobs.js';
import { badge, button, card, empty, heading, live, sqlLine, stateBadge, table } from './widgets.js';

const POLL_MILLISECONDS = 5000;
const MINUTES = 30;
const MINUTE_MILLISECONDS = 60000;

// The last row, with no minute, is the total.
function activitySql(since) {
  return `SELECT minute_start, COUNT(*) AS statements, MEDIAN(elapsed_ms) AS median_ms,
      PERCENTILE(elapsed_ms, 0.95) AS high_ms,
      COUNT(*) FILTER (WHERE from_cache OR indexes_used IS NOT NULL) AS hits,
      COUNT(*) FILTER (WHERE from_cache OR indexes_used IS NOT NULL OR indexes_wanted IS NOT NULL) AS candidates
    FROM (SELECT FLOOR(started_at TO MINUTE) AS minute_start, h.* FROM system.history h WHERE ${USERS_STATEMENTS}
      AND started_at >= TIMESTAMP '${new Date(since).toISOString().slice(0, 19).replace('T', ' ')}') recent
    GROUP BY ROLLUP (minute_start) ORDER BY minute_start NULLS LAST`;
}

async function load() {
  const since = (Math.floor(Date.now() / MINUTE_MILLISECONDS) - MINUTES + 1) * MINUTE_MILLISECONDS;
  const [activity, running, slowest, jobs] = await Promise.all([
    records(activitySql(since)),
    records(`SELECT * FROM system.queries WHERE ${USERS_STATEMENTS} ORDER BY started_at`),
    records(`SELECT * FROM system.history WHERE ${USERS_STATEMENTS} ORDER BY elapsed_ms DESC LIMIT 10`),
    readJobs(),
  ]);
  return { since, activity, running, slowest, jobs };
}

const hitRate = (row) => (row?.candidates > 0 ? Math.round((100 * row.hits) / row.candidates) : null);

function activityCharts(since, activity) {
  const total = activity.at(-1);
  const starts = Array.from({ length: MINUTES }, (_, i) => since + i * MINUTE_MILLISECONDS);
  const minutes = starts.map((start) =>
    activity.find((row) => row.minute_start && +instant(row.minute_start) === start),
  );
  const labels = starts.map((start) => new Date(start).toTimeString().slice(0, 5));
  const series = (name, column) => ({ name, values: minutes.map((row) => (row ? Number(row[column]) : null)) });
  const panel = (title, figure, kind, ...all) =>
    card(title, chart({ kind, labels, series: all, width: 380, height: 170 }), h('strong.figure', figure ?? '–'));
  return h(
    'div.columns',
    panel(
      'Latency',
      total?.median_ms && duration(total.median_ms),
      'line',
      series('Median, ms', 'median_ms'),
      series('95th percentile', 'high_ms'),
    ),
    panel('Throughput', count(total?.statements), 'bar', series('Statements a minute', 'statements')),
    panel('Hit rate', hitRate(total) === null ? null : `${hitRate(total)}%`, 'line', {
      name: 'From an index or the cache, %',
      values: minutes.map(hitRate),
    }),
  );
}

function runningCard(running, refresh) {
  const columns = {
    Statement: (query) => sqlLine(query.sql_text),
    User: (query) => query.user_name,
    State: (query) => stateBadge(query.state),
    '#Time': (query) => duration(query.elapsed_ms),
    '#Memory': (query) => bytes(query.memory_bytes),
    '#': (query) => button('Cancel', () => execute(`KILL QUERY ${query.query_id}`).then(refresh), '.quiet'),
  };
  return card('Running now', table(running, columns, h('p.empty', 'No statement is running.')));
}

function slowestCard(slowest) {
  const columns = {
    Statement: (query) => sqlLine(query.sql_text),
    User: (query) => query.user_name,
    Started: (query) => time(query.started_at),
    '#Scanned': (query) => count(query.rows_scanned),
    '#Time': (query) => [query.is_slow === 'true' && badge('slow', 'warn'), ' ', duration(query.elapsed_ms)],
  };
  return card('Slowest statements', table(slowest, columns, empty('No history yet', 'Run a query to see it here.')));
}

export async function monitorPage() {
  const render = ({ since, activity, running, slowest, jobs }, refresh) => [
    activityCharts(since, activity),
    runningCard(running, refresh),
    jobsCard(jobs, refresh),
    slowestCard(slowest),
  ];
  return [
    heading('Monitor', h('span.muted', `The last ${MINUTES} minutes`)),
    await live(load, render, POLL_MILLISECONDS),
  ];
}
