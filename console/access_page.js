// Users, groups, grants, tokens and row policies.
import { execute, project, records, recordsIfAllowed } from './api.js';
import { h } from './dom.js';
import { time } from './format.js';
import { literal, quote, typedName } from './sql.js';
import { badge, button, card, copyable, dialog, empty, field, heading, live, select, table } from './widgets.js';

const PROJECT_RIGHTS = ['READ', 'WRITE', 'OPERATION', 'MANAGEMENT', 'ADMINISTRATION'];

const nameField = () => field('Name', h('input', { name: 'name', required: true, autocomplete: 'off' }));
const passwordField = (label) =>
  field(label, h('input', { name: 'password', type: 'password', required: true, autocomplete: 'new-password' }));
const grantSql = (right, grantee) => `GRANT ${right} ON PROJECT ${quote(project)} TO ${grantee}`;

// A button that opens a form, and runs the SQL made from its values.
function change(label, fields, toSql, refresh, look) {
  const submit = (values) => execute(toSql(values)).finally(refresh);
  return button(label, () => dialog(label, fields(), label, submit), look);
}

function removal(label, sql, refresh) {
  return change(
    label,
    () => [h('p', 'This will run:'), h('pre', sql)],
    () => sql,
    refresh,
    '.quiet',
  );
}

function usersCard({ users }, refresh) {
  const rights = [...PROJECT_RIGHTS, ['', 'None']];
  const fields = () => [
    nameField(),
    passwordField('Password'),
    field(`Right in ${project}`, select(rights, null, { name: 'right' })),
  ];
  const create = ({ name, password, right }) =>
    `CREATE USER ${typedName(name)} PASSWORD ${literal(password)}; ${right && grantSql(right, typedName(name))}`;
  const alter = (user) => (values) => `ALTER USER ${quote(user.user_name)} PASSWORD ${literal(values.password)}`;
  const columns = {
    User: (user) => [user.user_name, ' ', user.is_admin === 'true' && badge('admin', 'good')],
    '#': (user) => [
      change('Set password', () => passwordField('New password'), alter(user), refresh, '.quiet'),
      removal('Drop', `DROP USER ${quote(user.user_name)}`, refresh),
    ],
  };
  return card('Users', table(users, columns), change('Add user', fields, create, refresh, '.primary'));
}

function groupsCard({ users, groups }, refresh) {
  const members = Map.groupBy(groups, (row) => row.group_name);
  const fields = () => [
    field(
      'Change',
      select(
        [
          ['ADD', 'Add'],
          ['DROP', 'Remove'],
        ],
        null,
        { name: 'verb' },
      ),
    ),
    field(
      'User',
      select(
        users.map((user) => user.user_name),
        null,
        { name: 'user' },
      ),
    ),
  ];
  const alter = (group) => (values) => `ALTER GROUP ${quote(group)} ${values.verb} USER ${quote(values.user)}`;
  const columns = {
    Group: (group) => group,
    Members: (group) =>
      members
        .get(group)
        .map((row) => row.user_name)
        .join(', '),
    '#': (group) => [
      change('Change members', fields, alter(group), refresh, '.quiet'),
      removal('Drop', `DROP GROUP ${quote(group)}`, refresh),
    ],
  };
  const list = table(
    [...members.keys()],
    columns,
    empty('No groups', 'Add one to grant rights to several users at once.'),
  );
  return card(
    'Groups',
    list,
    change('Add group', nameField, ({ name }) => `CREATE GROUP ${typedName(name)}`, refresh),
  );
}

function grantTarget({ project_name: inProject, schema_name: schema, table_name: name, column_name: column }) {
  if (name) return `${column ? `(${quote(column)}) ` : ''}ON ${quote(schema)}.${quote(name)}`;
  if (schema) return `ON SCHEMA ${quote(schema)}`;
  return inProject ? `ON PROJECT ${quote(inProject)}` : '';
}

function grantsCard({ users, groups, grants }, refresh) {
  const grantees = new Set([...users.map((user) => user.user_name), ...groups.map((group) => group.group_name)]);
  const fields = () => [
    field('To', select([...grantees], null, { name: 'grantee' })),
    field(`Right in ${project}`, select(PROJECT_RIGHTS, null, { name: 'right' })),
  ];
  const path = (grant) => [grant.project_name, grant.schema_name, grant.table_name, grant.column_name].filter(Boolean);
  const columns = {
    Grantee: (grant) => grant.grantee,
    Right: (grant) => badge(grant.privilege),
    On: (grant) => path(grant).join(' › ') || 'The server',
    '#': (grant) =>
      removal('Revoke', `REVOKE ${grant.privilege} ${grantTarget(grant)} FROM ${quote(grant.grantee)}`, refresh),
  };
  const list = table(grants, columns, empty('No grants', 'Nothing is allowed until it is granted.'));
  return card(
    'Grants',
    list,
    change('Grant', fields, ({ right, grantee }) => grantSql(right, quote(grantee)), refresh),
  );
}

function tokensCard({ tokens }, refresh) {
  async function create({ name, days }) {
    const { rows } = await execute(`CREATE TOKEN ${typedName(name)} WITH (EXPIRES_IN ${literal(`${days}d`)})`);
    await refresh();
    dialog('Your token', [h('p', 'It is shown only once. Use it in place of your password.'), copyable(rows[0][0])]);
  }
  const fields = () => [
    nameField(),
    field('Days until it expires', h('input', { name: 'days', type: 'number', min: 1, value: 90, required: true })),
  ];
  const columns = {
    Token: (token) => token.token_name,
    User: (token) => token.user_name,
    Expires: (token) => time(token.expires_at) || 'Never',
    '#': (token) => removal('Drop', `DROP TOKEN ${quote(token.token_name)} FOR ${quote(token.user_name)}`, refresh),
  };
  const list = table(tokens, columns, empty('No tokens', 'Add one for a script, so that it needs no password.'));
  return card(
    'Tokens',
    list,
    button('Add token', () => dialog('Add token', fields(), 'Add token', create)),
  );
}

function policiesCard({ policies }) {
  const columns = {
    Policy: (policy) => policy.policy_name,
    Table: (policy) => `${policy.schema_name}.${policy.table_name}`,
    Grantee: (policy) => policy.grantee,
    Condition: (policy) => h('code', policy.row_condition),
  };
  const none = empty('No row policies', 'CREATE ROW POLICY keeps a user to some of a table’s rows.');
  return policies && card('Row policies', table(policies, columns, none));
}

async function load() {
  const [policies, users, groups, grants, tokens] = await Promise.all([
    recordsIfAllowed('SELECT * FROM system.row_policies'),
    ...['users', 'groups', 'grants', 'tokens'].map((view) =>
      records(`SELECT * FROM system.${quote(view.toUpperCase())} ORDER BY 1, 2`),
    ),
  ]);
  return { policies, users, groups, grants, tokens };
}

export async function accessPage() {
  const render = (data, refresh) => [
    h('div.columns', usersCard(data, refresh), groupsCard(data, refresh)),
    grantsCard(data, refresh),
    h('div.columns', tokensCard(data, refresh), policiesCard(data)),
  ];
  return [heading('Access'), await live(load, render)];
}
