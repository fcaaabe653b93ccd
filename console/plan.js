// The text of EXPLAIN: a line for each operator, indented under its parent, and then remarks.
import { records } from './api.js';
import { h } from './dom.js';
import { count, duration } from './format.js';

const OPERATOR = /^( *)(\S+) ?(.*?)(?: {2}\[(\d+) rows, ([\d.]+) ms(?:, (.*))?\])?$/;

async function explain(command, sql, signal) {
  const lines = (await records(`${command} ${sql}`, { inSession: true, signal })).map((row) => row.plan);
  const end = lines.findLastIndex((line, i) => i === 0 || line.startsWith(' ')) + 1;
  return { operators: lines.slice(0, end), remarks: lines.slice(end) };
}

// Why no index answered the query, and whether ACCELERATE would change that.
export async function explainMiss(sql) {
  const { remarks } = await explain('EXPLAIN', sql);
  return {
    reasons: remarks.filter((remark) => remark.startsWith('No index')),
    isCurable: remarks.some((remark) => remark.startsWith('Cure:')),
  };
}

function parseOperator(line) {
  const [, indent, name, detail, rows, milliseconds, method] = OPERATOR.exec(line) ?? [line, '', line];
  return { depth: indent.length, name, detail, rows, milliseconds: Number(milliseconds ?? 0), method, inputs: [] };
}

function drawOperator(operator, longest) {
  const { name, detail, rows, milliseconds, method, inputs } = operator;
  const figures = rows && [
    h('span.number', `${count(rows)} rows`),
    h('span.number', duration(milliseconds)),
    h('progress', { value: milliseconds, max: longest, 'aria-label': 'Time, against the slowest operator' }),
  ];
  const text = h('div', h('strong', name), ' ', detail, method && h('div.muted', method));
  return h(
    'li',
    h(name === 'IndexScan' ? 'div.operator.indexed' : 'div.operator', text, figures),
    inputs.length > 0 &&
      h(
        'ul',
        inputs.map((input) => drawOperator(input, longest)),
      ),
  );
}

export async function planView(sql, signal) {
  const { operators: lines, remarks } = await explain('EXPLAIN ANALYZE', sql, signal);
  const operators = lines.map(parseOperator);
  const top = { depth: -1, inputs: [] };
  const path = [top];
  for (const operator of operators) {
    while (path.at(-1).depth >= operator.depth) path.pop();
    path.at(-1).inputs.push(operator);
    path.push(operator);
  }
  const longest = Math.max(...operators.map((operator) => operator.milliseconds));
  return h(
    'div.plan',
    h(
      'ul',
      top.inputs.map((operator) => drawOperator(operator, longest)),
    ),
    remarks.map((remark) => h('p.muted', remark)),
  );
}
