// A second instance of the program with memory of its own, for a library that may crash or stall on a damaged file.
importScripts('shapescope.js');

onmessage = async ({data: job}) => {
  try {
    const instance = await createShapescope({
      wasmMemory: new WebAssembly.Memory(job.memory),
      instantiateWasm: (imports, done) => done(new WebAssembly.Instance(job.program, imports), job.program),
      printErr: () => {},
    });
    postMessage(instance.runJob(job));
  } catch {
    postMessage({started: false});
  }
};
