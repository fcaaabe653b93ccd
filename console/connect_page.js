// What each kind of client needs to reach this server and project.
import { project } from './api.js';
import { h } from './dom.js';
import { card, copyable, heading } from './widgets.js';

const isSecure = location.protocol === 'https:';
const port = location.port || (isSecure ? '443' : '80');

const odbcValue = (text) => (/[;{}]/.test(text) ? `{${text.replaceAll('}', '}}')}}` : text);
const shellWord = (text) => (/^[\w.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
const section = (title, ...body) => card(title, h('div.padded.stack', body));
const steps = (...items) =>
  h(
    'ol',
    items.map((item) => h('li', item)),
  );
const example = (label, text) => h('div', h('small', label), copyable(text));

function odbcSection(user) {
  const keys = Object.entries({
    Driver: 'Ashlar',
    Server: location.hostname,
    Port: port,
    Project: project,
    ...(isSecure && { SSL: 'on' }),
  });
  const text = [...keys, ['UID', user]].map(([key, value]) => `${key}=${odbcValue(value)};`).join('');
  return section(
    'ODBC',
    example('Connection string', `${text}PWD=…`),
    example('Data source, in ~/.odbc.ini', ['[Ashlar]', ...keys.map((pair) => pair.join(' = '))].join('\n')),
    isSecure &&
      h('p.muted', 'If the certificate came from ashlar tls-init, add CAFile with the path of ashlar-ca.pem.'),
  );
}

function programsSection(user) {
  const body = shellWord(JSON.stringify({ project, sql: 'SELECT 1' }));
  return section(
    'JDBC, terminal and HTTP',
    example(
      `Kylin’s JDBC driver${isSecure ? ', with the property ssl=true' : ''}`,
      `jdbc:kylin://${location.hostname}:${port}/${project}`,
    ),
    example(
      'Avatica’s JDBC driver',
      `jdbc:avatica:remote:url=${location.origin}/avatica?project=${encodeURIComponent(project)};serialization=protobuf`,
    ),
    example(
      'Terminal',
      `ashlar sql --url ${shellWord(location.origin)} --project ${shellWord(project)} --user ${shellWord(user)}`,
    ),
    example('HTTP', `curl -u ${shellWord(user)} ${shellWord(`${location.origin}/kylin/api/query`)} \\\n  -d ${body}`),
  );
}

export function connectPage() {
  const dataSource =
    "Install ashlar-odbc.msi. In ODBC Data Sources, add an Ashlar source with " +
    `server ${location.hostname}, port ${port} and project ${project}.`;
  const excel = steps(
    dataSource,
    'Choose Data › Get Data › From Other Sources › From ODBC. Pick the source and sign in under Database.',
    'Choose a table, then Transform Data, and group there so that an index can answer.',
    'Choose Close & Load To › PivotTable Report.',
  );
  const tableau = steps(
    dataSource,
    'Copy ashlar.tdc from the driver’s folder into My Tableau Repository\\Datasources, and restart Tableau.',
    'Choose Connect › To a Server › Other Databases (ODBC), pick the source and sign in.',
    'Keep the connection Live: an extract leaves the indexes unused.',
  );
  return [
    heading('Connect'),
    h('div.columns', odbcSection(localStorage.user), programsSection(localStorage.user)),
    h('div.columns', section('Excel and Power BI', excel), section('Tableau', tableau)),
  ];
}
