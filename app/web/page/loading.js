// From the address to the compiled program, and the cover that shows meanwhile.

const element = (id) => document.getElementById(id);

export const noGraphics = 'This browser has no WebGL 2, which draws the window. Turn on graphics acceleration in its ' +
    'settings, or use Chrome 103, Firefox 114, Safari 17 or a later one.';

export function showFailure(text) {
  element('cover').hidden = false;
  element('progress').hidden = true;
  element('status').textContent = text;
}

export function showStatus(text, share) {
  element('status').textContent = text;
  if (share !== undefined) element('progress').value = share;
}

// Returns false if the page is being loaded again, now with the service worker's headers.
export async function isolate() {
  const tried = 'shapescope: reloaded for threads';
  if (crossOriginIsolated) return sessionStorage.removeItem(tried) ?? true;
  if (!isSecureContext) {
    throw new Error(
        'Browsers give threads only to pages at https:// or at localhost. Open this one at such an address.');
  }
  if (window !== top) throw new Error('This page cannot run inside another one. Open it in a tab of its own.');
  if (!navigator.serviceWorker || sessionStorage.getItem(tried)) {
    sessionStorage.removeItem(tried);
    throw new Error('This browser does not let the page use a service worker, without which it has no threads. ' +
                    'Allow site data for this address, or leave private browsing.');
  }
  const {installing, waiting} = await navigator.serviceWorker.register('service_worker.js');
  const worker = installing ?? waiting;
  while (worker && !['activated', 'redundant'].includes(worker.state)) {
    await new Promise((changed) => worker.addEventListener('statechange', changed, {once: true}));
  }
  sessionStorage.setItem(tried, 'yes');
  location.reload();
  return false;
}

export async function fetchFromSite(address) {
  const response = await fetch(address, {mode: 'same-origin'}).catch(() => null);
  if (!response?.ok) throw new Error(`${address} could not be fetched${response ? ` (${response.status})` : ''}.`);
  return response;
}

export async function compileProgram(site) {
  if (!window.OffscreenCanvas || !window.DecompressionStream) throw new Error(noGraphics);
  const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      received += chunk.length;
      showStatus(`Loading ${megabytes(received)} of ${megabytes(site.program_bytes)} MB`,
                 received / site.program_bytes);
      stream.enqueue(chunk);
    },
  });
  const {body} = await fetchFromSite('shapescope.wasm.gzip');
  const unpacked = body.pipeThrough(counter).pipeThrough(new DecompressionStream('gzip'));
  try {
    return await WebAssembly.compileStreaming(new Response(unpacked, {headers: {'Content-Type': 'application/wasm'}}));
  } catch (error) {
    throw new Error(
        received < site.program_bytes && !(error instanceof WebAssembly.CompileError) ?
            'The download broke off. Load the page again.' :
            `This browser cannot run the program, which needs WebAssembly with threads, SIMD and exceptions (${
                error.message}).`);
  }
}
