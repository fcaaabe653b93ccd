// The list of models with recommendations, and the page of one model.
import { execute, records, recordsIfAllowed, USERS_STATEMENTS } from './api.js';
import { h } from './dom.js';
import { bytes, count, duration, plural, sentence, time } from './format.js';
import { jobsCard, readJobs } from './jobs.js';
import { readDefinition } from './model_definition.js';
import { joinDiagram, timeline } from './model_drawings.js';
import { editModelPage, modelAddress, newModelPage } from './model_form.js';
import { literal, quote } from './sql.js';
import {
  badge,
  button,
  card,
  copyable,
  dialog,
  empty,
  heading,
  link,
  live,
  notify,
  stateBadge,
  table,
} from './widgets.js';

const POLL_MILLISECONDS = 3000;
const MOST_INDEXES = 200;

function modelState(model) {
  if (model.segment_count === '0') return badge('Not built', 'warn');
  return model.uncovered_rows > 0
    ? badge(`${plural(model.uncovered_rows, 'row')} behind`, 'warn')
    : badge('Built', 'good');
}

function modelsCard(models) {
  const columns = {
    Model: (model) => [
      link(modelAddress(model.model_name), model.model_name),
      ' ',
      model.is_automatic === 'true' && badge('automatic'),
    ],
    'Fact table': (model) => model.fact_table,
    State: modelState,
    '#Indexes': (model) => count(model.index_count),
    '#Segments': (model) => count(model.segment_count),
    '#Size': (model) => bytes(model.bytes),
  };
  const advice = ['Press Accelerate under a slow query, or ', link('#models/new', 'define a model'), '.'];
  return h('section.card', table(models, columns, empty('No models yet', advice)));
}

function recommendationsCard(recommendations, refresh) {
  const accept = (row) =>
    dialog('Accept this advice?', copyable(row.statement), 'Run', () => execute(row.statement).then(refresh));
  const columns = {
    Action: (row) => badge(sentence(row.action), row.action === 'BUILD' ? 'good' : 'warn'),
    'Fact table': (row) => row.fact_table,
    Dimensions: (row) => row.dimensions,
    Measures: (row) => row.measures,
    '#Queries': (row) => count(row.query_count),
    '#Time spent': (row) => duration(row.seconds_spent * 1000),
    '#Size': (row) => bytes(row.bytes),
    '#': (row) => button('Accept', () => accept(row)),
  };
  const none = empty('Nothing to recommend', 'Queries that found no index will lead to advice here.');
  return recommendations && card('Recommendations', table(recommendations, columns, none));
}

async function listPage() {
  const load = () =>
    Promise.all([records('SELECT * FROM system.models ORDER BY 1'), recordsIfAllowed('RECOMMEND INDEXES')]);
  return [
    heading('Models', h('a.button.primary', { href: '#models/new' }, 'New model')),
    await live(load, ([models, advice], refresh) => [modelsCard(models), recommendationsCard(advice, refresh)]),
  ];
}

function indexesCard(indexes, uses) {
  const usesOf = (index) =>
    uses.filter((use) => use.indexes_used.split(/, ?/).includes(`${index.model_name}.${index.index_name}`));
  const columns = {
    Index: (index) => [index.index_name, ' ', index.index_type === 'TABLE' && badge('table')],
    Dimensions: (index) => index.dimensions,
    Measures: (index) => index.measures,
    State: (index) => stateBadge(index.state),
    '#Rows': (index) => count(index.row_count),
    '#Size': (index) => bytes(index.bytes),
    '#Recent hits': (index) => count(usesOf(index).reduce((sum, use) => sum + Number(use.hits), 0)),
    'Last use': (index) => time(usesOf(index)[0]?.last_use),
  };
  const title = indexes.length < MOST_INDEXES ? 'Indexes' : `The ${MOST_INDEXES} largest indexes`;
  return card(title, table(indexes, columns, empty('No indexes', 'Build makes one of all the dimensions.')));
}

async function verify(name) {
  const findings = await records(`VERIFY MODEL ${quote(name)}`);
  const columns = { Index: (row) => row.subject, Result: (row) => stateBadge(row.result), Detail: (row) => row.detail };
  dialog('Indexes against the tables', table(findings, columns, empty('Nothing to verify', 'Build the model first.')));
}

function modelActions({ name, statements }) {
  const start = (verb) => async () => {
    const [job] = await records(`${verb} MODEL ${quote(name)} ASYNC`);
    notify(`Job ${job.job_id} has started.`);
  };
  const drop = () => execute(`DROP MODEL ${quote(name)}`).then(() => (location.hash = '#models'));
  return [
    button(
      'Drop',
      () => dialog(`Drop ${name}?`, h('p', 'Its indexes are deleted. Its tables stay.'), 'Drop', drop),
      '.quiet',
    ),
    button('SQL', () => dialog(name, copyable(statements.join(';\n\n'))), '.quiet'),
    h('a.button', { href: `#models/edit/${encodeURIComponent(name)}` }, 'Edit'),
    button('Verify', () => verify(name)),
    button('Refresh', start('REFRESH')),
    button('Build', start('BUILD'), '.primary'),
  ];
}

async function modelPage(name) {
  const definition = await readDefinition(name);
  const own = `WHERE model_name = ${literal(name)}`;
  const load = () =>
    Promise.all([
      records(`SELECT * FROM system.models ${own}`),
      records(`SELECT * FROM system.segments ${own}`),
      records(`SELECT * FROM system.indexes ${own} ORDER BY bytes DESC LIMIT ${MOST_INDEXES}`),
      records(`SELECT indexes_used, COUNT(*) AS hits, MAX(started_at) AS last_use FROM system.history
        WHERE indexes_used IS NOT NULL AND ${USERS_STATEMENTS} GROUP BY 1 ORDER BY last_use DESC`),
      readJobs(name),
    ]);
  const render = ([[model], segments, indexes, uses, jobs], refresh) => [
    card('Segments', timeline(segments, model?.uncovered_rows)),
    indexesCard(indexes, uses),
    jobsCard(jobs, refresh),
  ];
  return [
    heading(name, modelActions(definition)),
    card('Joins', joinDiagram(definition.roles)),
    await live(load, render, POLL_MILLISECONDS),
  ];
}

export function modelsPage(view, name) {
  if (view === 'new') return newModelPage();
  if (view === 'edit') return editModelPage(name);
  return view === 'show' ? modelPage(name) : listPage();
}
