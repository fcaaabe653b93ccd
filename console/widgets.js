// The pieces that pages share.
import { fill, h } from './dom.js';
import { sentence } from './format.js';
import { tokenize } from './sql.js';

const NOTICE_MILLISECONDS = 6000;
const MOST_HIGHLIGHTED_CHARACTERS = 50000;
const STATE_TONES = {
  good: ['BUILT', 'FRESH', 'FINISHED', 'SAME', 'RUNNING'],
  bad: ['FAILED', 'FAULTY'],
};

export const badge = (text, tone = 'plain') => h(`span.badge.${tone}`, text);
export const problem = (error) => h('div.problem', { role: 'alert' }, error.message);
export const empty = (title, ...advice) => h('div.empty', h('strong', title), h('p', advice));
export const field = (label, control) => h('label.field', h('span', label), control);
export const link = (href, text) => h('a', { href }, text);
export const heading = (title, ...actions) => h('header.heading', h('h1', title), h('div.row', actions));

export function card(title, body, ...actions) {
  return h('section.card', h('header', h('h2', title), h('div.row', actions)), body);
}

export function stateBadge(state) {
  return badge(sentence(state), Object.keys(STATE_TONES).find((tone) => STATE_TONES[tone].includes(state)) ?? 'warn');
}

export function notify(message, tone = 'good') {
  const notice = h(`div.notice.${tone}`, { role: 'status' }, message);
  document.querySelector('.notice')?.remove();
  document.body.append(notice);
  setTimeout(() => notice.remove(), NOTICE_MILLISECONDS);
}

// It is busy while its action runs, and shows the action's error. `look` is '', '.primary' or '.quiet'.
export function button(label, action, look = '') {
  const element = h(`button${look}`, { type: 'button' }, label);
  element.onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = 'true';
    try {
      await action();
    } catch (error) {
      notify(error.message, 'bad');
    }
    element.ariaBusy = null;
  };
  return element;
}

// Each option is a string, or a pair of value and label.
export function options(choices) {
  return choices.map((choice) =>
    Array.isArray(choice) ? new Option(choice[1], choice[0]) : new Option(choice, choice),
  );
}

export function select(choices, value, attributes = {}) {
  const element = h('select', attributes, options(choices));
  if (value != null) element.value = value;
  return element;
}

// `columns` maps a heading to a function of the record. A heading that starts with # is of numbers.
export function table(rows, columns, whenEmpty) {
  if (!rows.length) return whenEmpty;
  const entries = Object.entries(columns);
  const look = (title) => (title.startsWith('#') ? '.number' : '');
  const head = h(
    'tr',
    entries.map(([title]) => h(`th${look(title)}`, title.replace('#', ''))),
  );
  const body = rows.map((row) =>
    h(
      'tr',
      entries.map(([title, cell]) => h(`td${look(title)}`, cell(row))),
    ),
  );
  return h('div.scroll', h('table', h('thead', head), h('tbody', body)));
}

export function highlight(sql) {
  if (sql.length > MOST_HIGHLIGHTED_CHARACTERS) return [sql];
  const isColoured = (token) => ['keyword', 'string', 'number', 'comment'].includes(token.kind);
  return tokenize(sql).map((token) => (isColoured(token) ? h(`span.sql-${token.kind}`, token.text) : token.text));
}

export const sqlLine = (sql) => h('code.line', { title: sql }, highlight(sql.slice(0, 300)));

export function copyable(text) {
  const copy = () => navigator.clipboard.writeText(text).then(() => notify('Copied.'));
  return h('div.copyable', h('pre', text), button('Copy', copy, '.quiet'));
}

// Calls `submit` with the named fields' values, and shows its error in place.
export function form(body, actions, submit) {
  const errors = h('div');
  const element = h('form', body, errors, h('div.row.end', actions));
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = 'true';
    fill(errors);
    try {
      await submit(Object.fromEntries(new FormData(element)));
    } catch (error) {
      fill(errors, problem(error));
    }
    element.ariaBusy = null;
  };
  return element;
}

// A modal form. Without `submit` it only shows its body.
export function dialog(title, body, submitLabel, submit) {
  const element = h('dialog', { 'aria-label': title, onclose: () => element.remove() });
  const actions = [
    button(submit ? 'Cancel' : 'Close', () => element.close()),
    submit && h('button.primary', submitLabel),
  ];
  fill(
    element,
    h('h2', title),
    form(body, actions, (values) => submit(values).then(() => element.close())),
  );
  document.body.append(element);
  element.showModal();
}

// `views` maps each tab's name to a function that gives its content, or a promise of it.
export function tabs(views, first = Object.keys(views)[0]) {
  const panel = h('div.panel', { role: 'tabpanel' });
  const buttons = Object.keys(views).map((name) => h('button', { role: 'tab', onclick: () => show(name) }, name));
  let current;
  async function show(name) {
    current = name;
    for (const tab of buttons) tab.ariaSelected = tab.textContent === name;
    fill(panel, h('p.empty', 'Working…'));
    const content = await Promise.resolve().then(views[name]).catch(problem);
    if (current === name) fill(panel, content);
  }
  show(first);
  return { bar: h('div.tabs', { role: 'tablist' }, buttons), panel };
}

// Draws `render(data, refresh)` into an element. With `every`, it loads again at that interval while it is on screen,
// and draws again only if the data changed.
export async function live(load, render, every) {
  const element = h('div.stack');
  let drawn;
  async function refresh() {
    try {
      const data = await load();
      const snapshot = JSON.stringify(data);
      if (snapshot !== drawn) fill(element, render(data, refresh));
      drawn = snapshot;
    } catch (error) {
      drawn = null;
      fill(element, problem(error));
    }
  }
  async function poll() {
    if (!element.isConnected) return;
    if (!document.hidden) await refresh();
    setTimeout(poll, every);
  }
  await refresh();
  if (every) setTimeout(poll, every);
  return element;
}
