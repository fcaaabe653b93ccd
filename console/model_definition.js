// A model's definition, read from the text that SHOW CREATE MODEL gives.
import { records } from './api.js';
import { isBlank, joinTokens, quote, splitTokens, tokenize, unquote } from './sql.js';

const CLAUSES = ['FROM', 'LEFT', 'JOIN', 'WHERE', 'DIMENSIONS', 'MEASURES', 'PARTITION', 'WITH'];

function readRole(tokens, isLeft) {
  const [source, condition] = splitTokens(tokens, (token) => token.text === 'ON');
  const words = source.tokens.filter((token) => !isBlank(token));
  const on = condition?.tokens ?? [];
  return {
    table: unquote(words.at(-3).text),
    alias: unquote(words.at(-1).text),
    isLeft,
    condition: joinTokens(on),
    mentions: on.filter((_, i) => on[i + 1]?.text === '.').map((token) => unquote(token.text)),
  };
}

// The items of a list in parentheses.
function readList(clause) {
  const inner = clause?.tokens.slice(clause.tokens.findIndex((token) => token.text === '(') + 1) ?? [];
  const items = inner.slice(
    0,
    inner.findLastIndex((token) => token.text === ')'),
  );
  return splitTokens(items, (token) => token.text === ',')
    .map((item) => joinTokens(item.tokens))
    .filter(Boolean);
}

// Each role after the first has a `parent`, the earlier role that it joins.
export async function readDefinition(name) {
  const statements = (await records(`SHOW CREATE MODEL ${quote(name)}`)).map((row) => row.statement);
  const tokens = tokenize(statements[0]);
  const startsClause = (token) => CLAUSES.includes(token.text) && statements[0][token.start - 1] === ' ';
  const clauses = splitTokens(tokens, startsClause);
  const roles = [];
  for (const [i, clause] of clauses.entries()) {
    if (clause.separator !== 'JOIN' && (clause.separator !== 'FROM' || roles.length)) continue;
    const role = readRole(clause.tokens, clauses[i - 1].separator === 'LEFT');
    roles.push({ ...role, parent: roles.findLast((earlier) => role.mentions.includes(earlier.alias)) ?? roles[0] });
  }
  const list = (word) => readList(clauses.findLast((clause) => clause.separator === word));
  return { name, statements, roles, dimensions: list('DIMENSIONS'), measures: list('MEASURES') };
}

// What DROP takes for an item of those lists: its name, or else its expression.
export const itemName = (item) => joinTokens(splitTokens(tokenize(item), (token) => token.text === 'AS').at(-1).tokens);
