// The page's own thread: it passes input on and shows the frames. The program runs in workers.

import {commandLine, firstLesson, linkedLesson, linkTo} from './address.js';
import {ask, copy, note, readClipboard} from './dialogs.js';
import {download, listenToDrops, pickFiles} from './files.js';
import {listenToKeys} from './keys.js';
import {compileProgram, fetchFromSite, isolate, noGraphics, showFailure, showStatus} from './loading.js';
import {listenToPointer} from './pointer.js';

const settingsKey = 'shapescope settings';
const canvas = document.getElementById('screen');
const field = document.getElementById('keyboard');
const cover = document.getElementById('cover');
const decode = (bytes) => new TextDecoder().decode(bytes);

let host;
let port;
let keys;
let lessonAtStart;
let state = {};
let failed = false;

// To a function of events.h.
const send = (call, args = [], text = '') => port?.postMessage({call, args, text});
const complain = (text) => send('page_complain', [], text);
const open = (files, x = -1, opened = null) =>
    host.postMessage({action: 'open', files, opened, call: 'page_open', args: [x]});
const takeFocus = () => field.focus({preventScroll: true});
const measures = () => [Math.round(canvas.clientWidth * devicePixelRatio),
                        Math.round(canvas.clientHeight * devicePixelRatio), devicePixelRatio];

async function openLesson(coming) {
  note('Fetching the lesson', 600);
  const lesson = await coming.catch((error) => complain(error.message));
  note('');
  if (lesson) open(lesson.files, -1, lesson.opened);
}

function fail(text) {
  failed = true;
  showFailure(text);
}

function listen() {
  keys = listenToKeys(field, send, () => state.typing, open);
  listenToPointer(canvas, send, takeFocus);
  listenToDrops(open, complain);
  new ResizeObserver(() => send('page_resize', measures())).observe(canvas);
  const watchRatio = () => matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', () => {
    send('page_resize', measures());
    watchRatio();
  }, {once: true});
  watchRatio();
  addEventListener('focus', takeFocus);
  addEventListener('hashchange', () => openLesson(linkedLesson()));
  addEventListener(
      'storage',
      ({key, newValue}) => key === settingsKey && host.postMessage({action: 'settings', settings: newValue}));
  addEventListener('beforeunload', (event) => state.unsaved && event.preventDefault());
  // The browser keeps the Esc that leaves the full screen.
  document.addEventListener('fullscreenchange',
                            () => !document.fullscreenElement && state.presenting && keys.tap('F11'));
  takeFocus();
}

async function answerWithFiles(isFolder, title) {
  note(title);
  host.postMessage({action: 'open', files: await pickFiles(isFolder), call: 'page_answer_paths'});
  note('');
}

// What the host worker and the window tell the page, by subject.
const subjects = {
  connect(windowPort) {
    port = windowPort;
    port.onmessage = receive;
    send('page_start', [...measures(), /Mac|iPhone|iPad/.test(navigator.platform)]);
  },
  frame(frame) {
    Object.assign(canvas, {width: frame.width, height: frame.height});
    canvas.getContext('bitmaprenderer', {alpha: false}).transferFromImageBitmap(frame);
    requestAnimationFrame(() => port.postMessage({shown: true}));
    cover.hidden = !failed;
    if (keys) return;
    listen();
    openLesson(lessonAtStart);
  },
  state(bytes) {
    state = {...state, ...JSON.parse(decode(bytes))};
    canvas.style.cursor = state.cursor;
    field.inputMode = state.typing ? 'text' : 'none';
  },
  present(bytes) {
    state.presenting = bytes.length > 0;
    // Presenting also works where the browser refuses.
    if (state.presenting)
      document.documentElement.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement)
      document.exitFullscreen();
  },
  'ask for files': (title) => answerWithFiles(false, decode(title)),
  'ask for folder': (title) => answerWithFiles(true, decode(title)),
  async 'ask for name'(bytes) {
    const [title, suggested] = decode(bytes).split('\n');
    const name = (await ask(title, suggested))?.trim();
    if (name)
      send('page_answer_paths', [], name.includes('.') ? name : name + suggested.slice(suggested.lastIndexOf('.')));
  },
  async link(lesson) {
    const address = await linkTo(lesson);
    history.replaceState(null, '', address);
    if (await copy(address)) note('Copied the link');
  },
  copy: (bytes) => copy(decode(bytes)),
  'read clipboard': readClipboard,
  download,
  settings(text) {
    try {
      localStorage.setItem(settingsKey, text);
    } catch {
      note('The browser has no room to keep the settings.');
    }
  },
  fetching: (name) => note(name && `Fetching ${name}`, 600),
  complaint: complain,
  'no graphics': () => fail(noGraphics),
  'graphics lost'() {
    fail('The browser took the graphics away, as it does when they run out of memory. Load the page again.');
    Object.assign(document.getElementById('rescue'), {hidden: false, onclick: keys.save});
  },
  crash: (reason) => fail(`The program has stopped (${
      reason}). Load the page again. If a large model caused this, open it in the desktop program.`),
};

function receive({data: {subject, content}}) {
  subjects[subject](content);
}

try {
  showStatus('Loading');
  if (await isolate()) {
    const site = await (await fetchFromSite('site.json')).json();
    lessonAtStart = firstLesson(site);
    // Its failure is shown in the window, once there is one.
    lessonAtStart.catch(() => {});
    host = new Worker('host_worker.js');
    host.onmessage = receive;
    host.onerror = (event) => subjects.crash(event.message ?? 'a worker could not start');
    const program = await compileProgram(site);
    showStatus('Starting', 1);
    host.postMessage({action: 'start', program, words: commandLine(), settings: localStorage.getItem(settingsKey)});
  }
} catch (error) {
  fail(error.name === 'SecurityError' ? 'This page needs to keep site data, which the browser does not allow.' :
                                        error.message);
}
