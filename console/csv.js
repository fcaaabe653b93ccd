// Results as CSV for spreadsheets.
import { h } from './dom.js';

const BYTE_ORDER_MARK = '\ufeff'; // without it Excel does not read UTF-8

// A spreadsheet would run text that starts like a formula, so it gets a leading apostrophe. Its own are doubled,
// as in server/source/text/csv_text.h, so that it loads back.
function textField(text) {
  const isFormula = /^['\s]*[=+\-@]/.test(text) && !/^['\s]*[+-]\d*\.?\d*$/.test(text);
  const inert = isFormula ? `'${text.replaceAll("'", "''")}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
}

export function downloadCsv({ columns, rows }) {
  const field = (value, i) => (value === null || (columns[i].isNumeric && isFinite(value)) ? value : textField(value));
  const lines = [columns.map((column) => textField(column.name)), ...rows.map((row) => row.map(field))];
  const file = new Blob([BYTE_ORDER_MARK, ...lines.map((line) => `${line.join(',')}\r\n`)], { type: 'text/csv' });
  const href = URL.createObjectURL(file);
  h('a', { href, download: 'result.csv' }).click();
  URL.revokeObjectURL(href);
}
