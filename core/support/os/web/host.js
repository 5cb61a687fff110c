// The functions of host.h, as an Emscripten library. Whoever starts the program gives it:
//   fetchFromSite(name)   a Blob, or null
//   noteWritten(path)
//   startJob()            a new Worker, which answers a message `job` with runJob(job) of a new instance

addToLibrary({
  // A read-only file whose bytes stay where they are: in a Blob, or in an Int8Array.
  $mountFile__deps: ['$FS', '$PATH'],
  $mountFile: (path, contents) => {
    const size = contents.size ?? contents.length;
    const part = (start, end) => contents instanceof Blob
      ? new Int8Array(new FileReaderSync().readAsArrayBuffer(contents.slice(start, end)))
      : contents.subarray(start, end);
    const read = (stream, buffer, offset, length, position) => {
      try {
        const bytes = part(position, Math.min(position + length, size));
        buffer.set(bytes, offset);
        return bytes.length;
      } catch {
        // The browser refuses a file that has changed since it was chosen.
        throw new FS.ErrnoError({{{ cDefs.ESTALE }}});
      }
    };
    FS.mkdirTree(PATH.dirname(path));
    const node = FS.create(path, 0o444);
    Object.assign(node, {usedBytes: size, source: contents, stream_ops: {...node.stream_ops, read}});
  },

  host_fetch_from_site__sig: 'vp',
  host_fetch_from_site__proxy: 'sync',
  host_fetch_from_site__deps: ['$mountFile', '$UTF8ToString'],
  host_fetch_from_site: (name) => {
    name = UTF8ToString(name);
    if (FS.analyzePath(`/site/${name}`).exists) return;
    const contents = Module['fetchFromSite'](name);
    if (contents) mountFile(`/site/${name}`, contents);
  },

  host_note_written__sig: 'vp',
  host_note_written__proxy: 'sync',
  host_note_written: (path) => Module['noteWritten']?.(UTF8ToString(path)),

  // By the address of their state.
  $jobs: 'new Map()',

  $partOfOpenFile: (descriptor, start, size) => {
    const stream = FS.getStreamChecked(descriptor);
    if (stream.node.source instanceof Blob) return stream.node.source.slice(start, start + size);
    const copy = new Int8Array(size);
    FS.read(stream, copy, 0, size, start);
    return copy;
  },

  host_start_job__sig: 'vppiddpdd',
  host_start_job__proxy: 'sync',
  host_start_job__deps: ['$jobs', '$runJob', '$partOfOpenFile'],
  host_start_job: (state, name, descriptor, place, size, question, questionSize, mostBytes) => {
    const [answered, failed, notStarted] = [1, 2, 3];
    const allowedBytes = Math.min({{{ INITIAL_MEMORY }}} + mostBytes, {{{ MAXIMUM_MEMORY }}});
    const job = {};
    const finish = (outcome) => jobs.get(state) === job && Atomics.store(HEAP32, state / 4, outcome);
    jobs.set(state, job);
    try {
      job.worker = Module['startJob']();
      job.worker.onmessage = ({data}) => {
        job.answer = data.answer;
        finish(data.answer ? answered : data.started ? failed : notStarted);
      };
      job.worker.onerror = () => finish(notStarted);
      job.worker.postMessage({
        program: wasmModule,
        name: UTF8ToString(name),
        file: descriptor < 0 ? HEAP8.subarray(place, place + size) : partOfOpenFile(descriptor, place, size),
        question: HEAP8.slice(question, question + questionSize),
        memory: {
          initial: {{{ INITIAL_MEMORY / WASM_PAGE_SIZE }}},
          maximum: Math.ceil(allowedBytes / {{{ WASM_PAGE_SIZE }}}),
          shared: true,
        },
      });
    } catch {
      finish(notStarted);
    }
  },

  host_answer_size__sig: 'dp',
  host_answer_size__proxy: 'sync',
  host_answer_size: (state) => jobs.get(state).answer.length,

  host_end_job__sig: 'vpp',
  host_end_job__proxy: 'sync',
  host_end_job: (state, answer) => {
    const job = jobs.get(state);
    jobs.delete(state);
    job.worker?.terminate();
    if (answer) HEAPU8.set(job.answer, answer);
  },

  // In the job's own instance.
  $runJob__deps: ['$mountFile'],
  $runJob: (job) => {
    mountFile('/job/file', job.file);
    mountFile('/job/question', job.question);
    FS.writeFile('/job/name', job.name);
    try {
      _serve_job();
      return {started: true, answer: FS.readFile('/job/answer')};
    } catch {
      return {started: true};
    }
  },
});
