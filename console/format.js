// Numbers, sizes and times as people read them.

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export function count(value) {
  if (value == null) return '';
  return Number(value).toLocaleString('en', Math.abs(Number(value)) < 1 ? { maximumSignificantDigits: 3 } : {});
}
export const short = (value) => compact.format(value);
export const plural = (value, noun) => `${count(value)} ${noun}${Number(value) === 1 ? '' : 's'}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).toLowerCase();

export function bytes(value) {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), units.length - 1);
  return `${(value / 1024 ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}

export function duration(milliseconds) {
  const value = Number(milliseconds);
  if (value >= 1000) return `${(value / 1000).toFixed(1)} s`;
  return `${value.toFixed(value < 10 ? 2 : 0)} ms`;
}

// The system views give their times in UTC.
export const instant = (timestamp) => new Date(`${timestamp.replace(' ', 'T')}Z`);

export function time(timestamp) {
  return timestamp ? instant(timestamp).toLocaleString([], { dateStyle: 'medium', timeStyle: 'medium' }) : '';
}
