// The little that the page says itself, and the clipboard, which may need a dialog.

const element = (id) => document.getElementById(id);
let noteTimer;

// An empty text takes the note away.
export function note(text, seconds = 4) {
  Object.assign(element('note'), {textContent: text, hidden: !text});
  clearTimeout(noteTimer);
  noteTimer = setTimeout(() => (element('note').hidden = true), seconds * 1000);
}

// The text as the user leaves it, or null.
export function ask(prompt, text) {
  const dialog = element('question');
  element('prompt').textContent = prompt;
  element('answer').value = text;
  element('answer').onkeydown = (event) => {
    if (event.key !== 'Enter' || event.isComposing) return;
    event.preventDefault();
    dialog.close('ok');
  };
  dialog.returnValue = '';
  dialog.showModal();
  element('answer').select();
  return new Promise((answered) =>
                         (dialog.onclose = () => answered(dialog.returnValue ? element('answer').value : null)));
}

// Returns whether the browser allowed it.
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    await ask('The browser did not allow copying. Copy the text from here.', text);
    return false;
  }
}

// The window's thread waits on the first four bytes for the text's length.
export async function readClipboard(shared) {
  let text;
  try {
    text = await navigator.clipboard.readText();
  } catch {
    text = await ask('The browser did not allow reading the clipboard. Paste the text here.', '') ?? '';
  }
  const bytes = new TextEncoder().encode(text).subarray(0, shared.byteLength - 4);
  new Uint8Array(shared).set(bytes, 4);
  const length = new Int32Array(shared, 0, 1);
  Atomics.store(length, 0, bytes.length);
  Atomics.notify(length, 0);
}
