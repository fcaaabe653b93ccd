// A SQL editor: a text area with transparent letters, over a highlighted copy of its text.
import { fill, h } from './dom.js';
import { KEYWORDS, quote } from './sql.js';
import { highlight } from './widgets.js';

const MOST_SUGGESTIONS = 8;
const SHORTEST_PREFIX = 2;

export class Editor {
  #input = h('textarea', { 'aria-label': 'SQL', spellcheck: 'false', wrap: 'off', placeholder: 'SELECT …' });
  #painted = h('pre', { 'aria-hidden': 'true' });
  #marks = h('pre.marks', { 'aria-hidden': 'true' });
  #menu = h('ul.suggestions', { role: 'listbox', hidden: true });
  #words;
  #suggestions = [];
  #chosen = 0;
  element = h('div.editor', this.#marks, this.#painted, this.#input, this.#menu);

  constructor({ text, onChange, onRun }) {
    this.completeWith([]);
    this.#input.value = text;
    this.#input.oninput = (event) => {
      this.#paint();
      this.#suggest(event.inputType === 'insertText' && event.data?.length === 1 ? SHORTEST_PREFIX : Infinity);
      onChange(this.#input.value);
    };
    this.#input.onscroll = () => this.#followScroll();
    this.#input.onblur = this.#input.onclick = () => this.#offer([]);
    this.#input.onkeydown = (event) => {
      if (this.#handleKey(event, onRun)) event.preventDefault();
    };
    this.#paint();
  }

  completeWith(names) {
    const written = names.map((name) =>
      /^[a-z_]\w*$/i.test(name) && !KEYWORDS.has(name.toUpperCase()) ? name : quote(name),
    );
    this.#words = [...new Set([...written, ...KEYWORDS])];
  }

  // The selection, or else everything, and where it starts.
  get toRun() {
    const { value, selectionStart: start, selectionEnd: end } = this.#input;
    return start < end ? { sql: value.slice(start, end), start } : { sql: value, start: 0 };
  }

  // Unlike setting the value, this can be undone.
  insert(text) {
    this.#input.focus();
    document.execCommand('insertText', false, text);
  }

  replaceAll(text) {
    this.#input.select();
    this.insert(text);
  }

  // Underlines the word at a line and column, which count from 1 within the text that was run from `start`.
  markError(start, { line, column }) {
    const text = this.#input.value;
    const lines = text.slice(start).split('\n');
    const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? '')].slice(0, column - 1).join('')];
    const offset = start + before.join('\n').length;
    const word = /^(?:"[^"\n]*"|[\p{L}\d_.]+|.)/u.exec(text.slice(offset))?.[0] ?? ' ';
    fill(this.#marks, text.slice(0, offset), h('mark', word), text.slice(offset + word.length), '\n');
    this.#followScroll();
  }

  #paint() {
    fill(this.#painted, highlight(this.#input.value), '\n');
    fill(this.#marks);
    this.#followScroll();
  }

  #followScroll() {
    const { scrollLeft, scrollTop } = this.#input;
    for (const layer of [this.#painted, this.#marks]) layer.style.translate = `${-scrollLeft}px ${-scrollTop}px`;
  }

  #beforeCaret() {
    return this.#input.value.slice(0, this.#input.selectionStart);
  }

  #prefix() {
    return /[\p{L}\d_]*$/u.exec(this.#beforeCaret().slice(-100))[0];
  }

  #suggest(shortestPrefix) {
    const prefix = this.#prefix().toUpperCase();
    const completes = (word) =>
      word.toUpperCase() !== prefix && word.replace(/^"/, '').toUpperCase().startsWith(prefix);
    this.#offer(prefix.length < shortestPrefix ? [] : this.#words.filter(completes).slice(0, MOST_SUGGESTIONS));
  }

  #offer(suggestions, chosen = 0) {
    this.#suggestions = suggestions;
    this.#chosen = chosen;
    this.#menu.hidden = !suggestions.length;
    const item = (word, i) => {
      const onmousedown = (event) => {
        event.preventDefault();
        this.#accept(word);
      };
      return h('li', { role: 'option', 'aria-selected': `${i === chosen}`, onmousedown }, word);
    };
    fill(this.#menu, suggestions.map(item));
    const lines = this.#beforeCaret().split('\n');
    const { left, top } = this.#painted.getBoundingClientRect();
    this.#menu.style.left = `calc(${left}px + ${lines.at(-1).length - this.#prefix().length}ch)`;
    this.#menu.style.top = `calc(${top}px + ${lines.length}lh)`;
  }

  #accept(word) {
    this.#input.selectionStart -= this.#prefix().length;
    this.insert(word);
  }

  // Whether the key was used. Tab leaves the editor unless the menu is open.
  #handleKey({ key, ctrlKey, metaKey }, onRun) {
    const count = this.#suggestions.length;
    if (key === 'Enter' && (ctrlKey || metaKey)) {
      this.#offer([]);
      onRun();
    } else if (key === ' ' && ctrlKey) {
      this.#suggest(0);
    } else if (count && key === 'Tab') {
      this.#accept(this.#suggestions[this.#chosen]);
    } else if (count && (key === 'ArrowDown' || key === 'ArrowUp')) {
      this.#offer(this.#suggestions, (this.#chosen + (key === 'ArrowDown' ? 1 : count - 1)) % count);
    } else {
      if (count) this.#offer([]);
      return false;
    }
    return true;
  }
}
