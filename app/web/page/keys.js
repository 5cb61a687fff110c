// The keyboard and the clipboard's paste, in GLFW's codes. A hidden text field has the focus, so that accents, input
// methods and a keyboard on the screen work.

export const [shift, ctrl, alt, command] = [1, 2, 4, 8];
const [release, press, repeat] = [0, 1, 2];

const numbered = (names, first) => names.split(' ').map((name, index) => [name, first + index]);
const codes = new Map([
  ...[...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter) => [`Key${letter}`, letter.charCodeAt(0)]),
  ...[...'0123456789'].flatMap((digit, value) => [[`Digit${digit}`, 48 + value], [`Numpad${digit}`, 320 + value]]),
  ['Space', 32],
  ['Equal', 61],
  ...numbered('Comma Minus Period Slash', 44),
  ...numbered('BracketLeft Backslash BracketRight', 91),
  ...numbered(
      'Escape Enter Tab Backspace Insert Delete ArrowRight ArrowLeft ArrowDown ArrowUp PageUp PageDown Home End', 256),
  ['Pause', 284],
  ...numbered('F1 F2 F3 F4', 290),
  ['F11', 300],
  ...numbered('NumpadSubtract NumpadAdd NumpadEnter', 333),
  ...numbered('ShiftLeft ControlLeft AltLeft MetaLeft ShiftRight ControlRight AltRight MetaRight', 340),
]);

export function modifiersOf(event) {
  if (event.getModifierState?.('AltGraph')) return event.shiftKey ? shift : 0;
  return (event.shiftKey && shift) | (event.ctrlKey && ctrl) | (event.altKey && alt) | (event.metaKey && command);
}

// Tabs, the address, reloading, zoom and the developer's tools stay the browser's. Pasting comes as an event of its
// own.
function isBrowsers(event) {
  const name = event.key.toLowerCase();
  if (!(modifiersOf(event) & (ctrl | command))) return event.shiftKey && name === 'insert';
  return 'n w t r l q v tab + - = 0 pageup pagedown'.split(' ').includes(name) ||
      (event.shiftKey && 'ij'.includes(name)) || (event.code === 'KeyV' && !/^[a-z]$/.test(name));
}

export function listenToKeys(field, send, isTyping, openFiles) {
  const held = new Map();
  const tap = (name) => [press, release].forEach((action) => send('page_key', [codes.get(name), 0, action, 0]));

  field.addEventListener('keydown', (event) => {
    // With Num Lock off, the keypad has arrows.
    const key = codes.get(event.key) ?? codes.get(event.code);
    if (!key || event.isComposing || event.keyCode === 229 || isBrowsers(event)) return;
    const mods = modifiersOf(event);
    const types = event.key.length === 1 || event.key === 'Dead';
    // On a Mac, Option types accents.
    if (types && mods & alt && isTyping()) return;
    if (!types || mods & (ctrl | command | alt)) event.preventDefault();
    const letter = /^[ -~]$/.test(event.key) ? event.key.toLowerCase().charCodeAt(0) : 0;
    held.set(event.code, [key, letter]);
    send('page_key', [key, letter, event.repeat ? repeat : press, mods]);
  });

  const letGo = (code, mods) => {
    if (held.has(code)) send('page_key', [...held.get(code), release, mods]);
    held.delete(code);
  };
  field.addEventListener('keyup', (event) => letGo(event.code, modifiersOf(event)));
  field.addEventListener('blur', () => [...held.keys()].forEach((code) => letGo(code, 0)));

  // A keyboard on the screen sends no keys.
  field.addEventListener('beforeinput', (event) => {
    const name = {deleteContentBackward: 'Backspace', insertLineBreak: 'Enter'}[event.inputType];
    if (!name || event.isComposing) return;
    event.preventDefault();
    tap(name);
  });
  const takeText = (event) => {
    if (event.isComposing || !field.value) return;
    send('page_type', [], field.value);
    field.value = '';
  };
  field.addEventListener('input', takeText);
  field.addEventListener('compositionend', takeText);

  field.addEventListener('paste', (event) => {
    event.preventDefault();
    const files = [...event.clipboardData.files];
    if (files.length > 0)
      openFiles(files.map((file) => ({path: file.name, file})));
    else
      send('page_paste', [], event.clipboardData.getData('text/plain'));
  });

  return {
    tap,
    save: () => [press, release].forEach((action) => send('page_key', [codes.get('KeyS'), 0, action, ctrl]))
  };
}
