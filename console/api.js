// The server's public HTTP API. A result is {columns, rows, ...}; every cell is a string or null.

// Kylin 5's media type reports a failed statement in the body, with status 200.
const HEADERS = { Accept: 'application/vnd.apache.kylin-v4+json', 'Ashlar-Console': '1' };
const NUMERIC_TYPE = /INT$|^INTEGER|^DECIMAL|^DOUBLE/;
const NO_CACHE = { DEBUG_TOGGLE_DISABLE_QUERY_CACHE: 'true' };

// Marks the console's own statements, so that they can be left out of the history that it shows.
const OWN_MARK = '/* console */';
export const USERS_STATEMENTS = `sql_text NOT LIKE '%${OWN_MARK}%'`;
export const markAsOwn = (sql) => sql.replace(' ', ` ${OWN_MARK} `);

// Raises 'loggedout' when the server no longer accepts the cookie.
export const loginEvents = new EventTarget();

// The tab's project; a new tab starts with the one last chosen.
export const project = sessionStorage.project ?? localStorage.project ?? 'default';

// Holds the editor's settings, temporary tables and transaction.
const session = crypto.getRandomValues(new Uint32Array(4)).join('-');

class ServerError extends Error {
  constructor(message, sqlState) {
    super(message);
    this.sqlState = sqlState;
    const [, line, column] = /^\[\w+\] line (\d+), column (\d+):/.exec(message) ?? [];
    this.position = line && { line: Number(line), column: Number(column) };
  }
}

const lostServer = () =>
  new ServerError('The server cannot be reached. Check that it is running, and try again.', '08S01');

function post(path, body, { headers, signal, onProgress } = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
    request.open('POST', path);
    request.responseType = 'json';
    for (const [name, value] of Object.entries({ ...HEADERS, ...headers })) request.setRequestHeader(name, value);
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(lostServer());
    request.onabort = () => reject(new ServerError('The statement was cancelled.', 'HY008'));
    request.onload = () => {
      const reply = request.response;
      if (request.status === 401 && !headers?.Authorization) loginEvents.dispatchEvent(new Event('loggedout'));
      if (!reply) reject(lostServer());
      else if (request.status !== 200) reject(new ServerError(reply.msg, reply.sqlState));
      else resolve(reply.data);
    };
    signal?.addEventListener('abort', () => request.abort());
    request.send(body);
  });
}

function toResult(data) {
  if (data.isException) throw new ServerError(data.exceptionMessage, data.sqlState);
  return {
    columns: data.columnMetas.map(({ label, columnTypeName: type }) => ({
      name: label,
      type,
      isNumeric: NUMERIC_TYPE.test(type),
    })),
    rows: data.results,
    affectedRows: data.affectedRowCount,
    scannedRows: data.totalScanCount,
    milliseconds: data.duration,
    queryId: data.queryId,
    fromCache: data.storageCacheUsed,
    pushedDown: data.pushDown,
    asOf: data.asOf,
    indexes: /^CUBE\[name=([^]*)\]$/.exec(data.cube)?.[1],
  };
}

export async function execute(sql, { signal, maxRows, inSession, bypassCache, inProject = project } = {}) {
  const backdoorToggles = { ...(bypassCache && NO_CACHE), ...(maxRows && { ATTR_STATEMENT_MAX_ROWS: `${maxRows}` }) };
  const body = JSON.stringify({ sql, project: inProject, backdoorToggles, ...(inSession && { session }) });
  return toResult(await post('/kylin/api/query', body, { signal, headers: { 'Content-Type': 'application/json' } }));
}

// Runs a statement of the console's own. Each row is an object, keyed by column names in lower case.
export async function records(sql, options) {
  const { columns, rows } = await execute(markAsOwn(sql), options);
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column.name.toLowerCase(), row[i]])));
}

// The same, but null if the user lacks the right.
export function recordsIfAllowed(sql) {
  return records(sql).catch((error) => {
    if (error.sqlState === '42501' || error.sqlState === '42S02') return null;
    throw error;
  });
}

export async function upload(sql, file, onProgress) {
  const target = `/ashlar/api/upload?project=${encodeURIComponent(project)}&sql=${encodeURIComponent(sql)}`;
  return toResult(await post(target, file, { onProgress }));
}

export function logIn(user, password) {
  const credentials = btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)));
  return post('/ashlar/api/login', null, { headers: { Authorization: `Basic ${credentials}` } });
}

export const logOut = () => post('/ashlar/api/logout');

// The project's tables and views, each with its columns.
export async function readTables() {
  const [tables, columns] = await Promise.all([
    records("SELECT * FROM system.tables WHERE table_type IN ('TABLE', 'VIEW') ORDER BY schema_name, table_name"),
    records('SELECT schema_name, table_name, column_name, type_name FROM system.columns ORDER BY ordinal_position'),
  ]);
  const key = (row) => JSON.stringify([row.schema_name, row.table_name]);
  const columnsOf = Map.groupBy(columns, key);
  return tables.map((table) => ({
    schema: table.schema_name,
    name: table.table_name,
    label: table.schema_name === 'DEFAULT' ? table.table_name : `${table.schema_name}.${table.table_name}`,
    isView: table.table_type === 'VIEW',
    rowCount: table.row_count,
    columns: (columnsOf.get(key(table)) ?? []).map((row) => ({ name: row.column_name, type: row.type_name })),
  }));
}
