// Starts the program, and holds its file system. Only a worker can read a part of the user's file while a thread waits.
importScripts('shapescope.js');

const settingsPath = '/settings/shapescope/settings.json';
// A network's text is read again after it is saved.
const largestKeptDownload = 16 << 20;

const tell = (subject, content, transfer = []) => postMessage({subject, content}, transfer);
let windowPort;
let openings = 0;

function fetchFromSite(name) {
  tell('fetching', name);
  try {
    const request = new XMLHttpRequest();
    request.open('GET', name, false);
    request.responseType = 'blob';
    request.send();
    return request.status === 200 ? request.response : null;
  } catch {
    return null;
  } finally {
    tell('fetching', '');
  }
}

function noteWritten(path) {
  const bytes = self.instance.FS.readFile(path);
  if (path === settingsPath) return tell('settings', new TextDecoder().decode(bytes));
  tell('download', new File([bytes], path.split('/').pop()));
  if (bytes.length > largestKeptDownload) self.instance.FS.unlink(path);
}

const actions = {
  async start({program, words, settings}) {
    self.instance = await createShapescope({
      mainScriptUrlOrBlob: 'shapescope.js',
      instantiateWasm: (imports, done) => done(new WebAssembly.Instance(program, imports), program),
      connect(pagePort, ownPort) {
        windowPort = ownPort;
        tell('connect', pagePort, [pagePort]);
      },
      wakeWindow: () => windowPort.postMessage({}),
      startJob: () => new Worker('job_worker.js'),
      fetchFromSite,
      noteWritten,
    });
    self.instance.FS.mkdirTree('/settings/shapescope');
    actions.settings({settings});
    self.instance.callMain(words);
  },

  // As another tab has left them.
  settings({settings}) {
    if (settings) self.instance?.FS.writeFile(settingsPath, settings);
  },

  // Each opening has a folder of its own, so that a model is never paired with another's weights.
  open({files, opened, call, args}) {
    const folder = `opened/${++openings}/`;
    const taken = new Set();
    const paths = new Set();
    for (const {path, file} of files) {
      // Two files of one name, from different folders.
      const own = taken.has(path) ? `opened/${++openings}/` : folder;
      taken.add(path);
      self.instance.mountFile(`/${own}${path}`, file);
      paths.add(own + path.split('/')[0]);
    }
    windowPort.postMessage({call, args, text: (opened ? [folder + opened] : [...paths]).join('\0')});
  },
};

onmessage = async ({data}) => {
  try {
    await actions[data.action](data);
  } catch (error) {
    tell(data.action === 'start' ? 'crash' : 'complaint', `${error.message ?? 'These files cannot be opened.'}`);
  }
};
