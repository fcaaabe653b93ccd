// The login form, the frame around the pages, and the choice of page by the address's fragment.
import { accessPage } from './access_page.js';
import { logIn, loginEvents, logOut, project, records } from './api.js';
import { connectPage } from './connect_page.js';
import { dataPage } from './data_page.js';
import { fill, h } from './dom.js';
import { sentence } from './format.js';
import { modelsPage } from './models_page.js';
import { monitorPage } from './monitor_page.js';
import { queryPage } from './query_page.js';
import { button, field, form, link, problem, select } from './widgets.js';

// Each takes the rest of the fragment, as in #models/show/SALES, and gives its content.
const PAGES = {
  query: queryPage,
  models: modelsPage,
  data: dataPage,
  monitor: monitorPage,
  access: accessPage,
  connect: connectPage,
};

const root = document.documentElement;
const brand = () => h('div.brand', h('img', { src: '/console/logo.svg', alt: '' }), 'Ashlar');

function openProject(name) {
  sessionStorage.project = localStorage.project = name;
  location.reload();
}

function showLogin(error) {
  if (document.querySelector('.login')) return;
  delete localStorage.user;
  window.onhashchange = null;
  const fields = [
    error && problem(error),
    field('User', h('input', { name: 'user', required: true, autocomplete: 'username' })),
    field('Password', h('input', { name: 'password', type: 'password', required: true })),
    field('Project', h('input', { name: 'project', required: true, value: project })),
  ];
  async function submit(values) {
    await logIn(values.user, values.password);
    const [{ name }] = await records('SELECT CURRENT_USER AS name', { inProject: values.project });
    if (sessionStorage.draftOwner !== name) delete sessionStorage.draft;
    sessionStorage.draftOwner = localStorage.user = name;
    openProject(values.project);
  }
  fill(document.body, h('main.login', brand(), form(fields, h('button.primary', 'Log in'), submit)));
  document.querySelector('input').focus();
}

function switchTheme() {
  localStorage.theme = root.dataset.theme = root.dataset.theme === 'dark' ? 'light' : 'dark';
}

async function leave() {
  await logOut();
  delete localStorage.user;
  delete sessionStorage.draft;
  location.reload();
}

async function showPage(navigation, main) {
  const fragment = location.hash;
  const [wanted, ...rest] = fragment.slice(1).split('/');
  const name = Object.hasOwn(PAGES, wanted) ? wanted : 'query';
  for (const anchor of navigation.children) anchor.ariaCurrent = anchor.hash === `#${name}` ? 'page' : null;
  document.title = `${sentence(name)} · Ashlar`;
  const open = async () => PAGES[name](...rest.map(decodeURIComponent));
  const content = await open().catch(problem);
  if (location.hash === fragment) fill(main, h(`div.page.${name}-page`, content));
}

async function showConsole() {
  const projects = await records('SELECT project_name FROM system.projects ORDER BY 1');
  const names = projects.map((row) => row.project_name);
  const current = names.find((name) => name.toUpperCase() === project.toUpperCase());
  const chooser = select(names, current, { 'aria-label': 'Project', onchange: () => openProject(chooser.value) });
  const navigation = h(
    'nav',
    Object.keys(PAGES).map((name) => link(`#${name}`, sentence(name))),
  );
  const account = h('div.row', chooser, button('Theme', switchTheme, '.quiet'), h('span.muted', localStorage.user));
  const main = h('main');
  fill(document.body, h('header.top', brand(), navigation, account, button('Log out', leave, '.quiet')), main);
  window.onhashchange = () => showPage(navigation, main);
  await showPage(navigation, main);
}

root.dataset.theme = localStorage.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
loginEvents.addEventListener('loggedout', () => showLogin(new Error('Your login has ended. Log in again.')));
if (localStorage.user) showConsole().catch(showLogin);
else showLogin();
