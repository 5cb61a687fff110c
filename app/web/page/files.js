// Files in, as lists of {path, file}, and files out. Nothing is read here.

const mostFiles = 20000;

async function addEntry(entry, files) {
  if (files.length >= mostFiles)
    throw new Error(`A folder may hold at most ${mostFiles} files. Open the model's own folder.`);
  if (entry.isFile)
    return files.push(
        {path: entry.fullPath.slice(1), file: await new Promise((got, failed) => entry.file(got, failed))});
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((got, failed) => reader.readEntries(got, failed))).length > 0;) {
    for (const inner of batch)
      if (!inner.name.startsWith('.')) await addEntry(inner, files);
  }
}

export function listenToDrops(open, complain) {
  addEventListener('dragover', (event) => {
    event.preventDefault();
    document.body.classList.add('dropping');
  });
  addEventListener('dragleave', () => document.body.classList.remove('dropping'));
  addEventListener('drop', async (event) => {
    event.preventDefault();
    document.body.classList.remove('dropping');
    // The items are gone once this handler has to wait.
    const items = [...event.dataTransfer.items]
                      .filter(({kind}) => kind === 'file')
                      .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const files = [];
    try {
      for (const [entry, file] of items)
        entry?.isDirectory ? await addEntry(entry, files) : files.push({path: file.name, file});
      if (files.length === 0) throw new Error('There is no file in what was dropped.');
      open(files, event.clientX * devicePixelRatio);
    } catch (error) {
      complain(error.message);
    }
  });
}

// It never settles if the user cancels.
export function pickFiles(isFolder) {
  const input =
      Object.assign(document.createElement('input'), {type: 'file', multiple: true, webkitdirectory: isFolder});
  input.click();
  return new Promise((picked) => {
    input.onchange = () => picked(
        [...input.files].slice(0, mostFiles).map((file) => ({path: file.webkitRelativePath || file.name, file})));
  });
}

export function download(file) {
  const link = Object.assign(document.createElement('a'), {href: URL.createObjectURL(file), download: file.name});
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
