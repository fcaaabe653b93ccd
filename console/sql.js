// Writes names and values into SQL, and splits SQL into tokens.

export const KEYWORDS = new Set(
  `ACCELERATE ADD AGGREGATE ALL ALTER ANALYZE AND AS ASC ASYNC BEGIN BETWEEN BUILD BY CASE CAST COMMIT COPY CREATE CROSS
  CUBE DELETE DESC DIMENSIONS DISTINCT DROP ELSE END EXCEPT EXISTS EXPLAIN FALSE FILTER FROM FULL GRANT GROUP GROUPING
  HAVING IN INDEX INNER INSERT INTERSECT INTERVAL INTO IS JOIN LEFT LIKE LIMIT MEASURES MERGE MODEL NOT NULL OFFSET ON OR
  ORDER OUTER OVER PARTITION REFRESH REVOKE RIGHT ROLLBACK ROLLUP SELECT SET SHOW TABLE THEN TO TRUE UNION UPDATE UPSERT
  USING VALUES VERIFY VIEW WHEN WHERE WITH`.split(/\s+/),
);

const TOKEN = new RegExp(
  [
    /(?<comment>--.*|\/\*[^]*?(?:\*\/|$))/u,
    /(?<string>'(?:[^']|'')*'?)/u,
    /(?<quoted>"(?:[^"]|"")*"?)/u,
    /(?<number>\d[\d.]*)/u,
    /(?<word>[\p{L}_][\p{L}\d_$]*)/u,
    /(?<space>\s+)/u,
    /(?<symbol>[^])/u,
  ]
    .map((kind) => kind.source)
    .join("|"),
  "gu",
);

export const quote = (name) => `"${name.replaceAll('"', '""')}"`;
export const literal = (text) => `'${text.replaceAll("'", "''")}'`;
export const tablePath = (table) => `${quote(table.schema)}.${quote(table.name)}`;

// A plain name that a user typed is folded to upper case, as it would be in SQL.
export const typedName = (text) => quote(/^[a-z_]\w*$/i.test(text) ? text.toUpperCase() : text);

export function tokenize(text) {
  return [...text.matchAll(TOKEN)].map((match) => {
    const kind = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
    const isKeyword = kind === 'word' && KEYWORDS.has(match[0].toUpperCase());
    return { kind: isKeyword ? 'keyword' : kind, text: match[0], start: match.index };
  });
}

export const isBlank = (token) => token.kind === 'space' || token.kind === 'comment';
export const joinTokens = (tokens) =>
  tokens
    .map((token) => token.text)
    .join('')
    .trim();
export const unquote = (text) => (text[0] === '"' ? text.slice(1, -1).replaceAll('""', '"') : text.toUpperCase());

// Cuts before each token outside parentheses that passes the test. Each piece is {separator, tokens}.
export function splitTokens(tokens, isSeparator) {
  const pieces = [{ separator: '', tokens: [] }];
  let depth = 0;
  for (const token of tokens) {
    if (depth === 0 && isSeparator(token)) pieces.push({ separator: token.text, tokens: [] });
    else pieces.at(-1).tokens.push(token);
    if (token.text === '(') depth++;
    if (token.text === ')') depth--;
  }
  return pieces;
}

// The last statement of the text if it is a query, and otherwise null.
export function lastQuery(text) {
  const statements = splitTokens(tokenize(text), (token) => token.text === ';');
  const tokens = statements.findLast((piece) => !piece.tokens.every(isBlank))?.tokens ?? [];
  const first = tokens.find((token) => !isBlank(token));
  return /^(SELECT|WITH|VALUES|\()$/i.test(first?.text) ? joinTokens(tokens) : null;
}
