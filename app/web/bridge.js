// The functions of bridge.h, as an Emscripten library. The window runs on a thread of its own, where it may wait as on
// the desktop. It has one port to the page and one to the host, the worker that holds the file system.

addToLibrary({
  $Bridge: {
    text: null,
    due: null,
    // A frame is on its way to the screen, and the next waits for it.
    showing: false,
    wanted: false,

    stepIn(seconds) {
      const due = performance.now() + seconds * 1000;
      if (Bridge.due !== null && due >= Bridge.due) return;
      clearTimeout(Bridge.timer);
      Bridge.due = due;
      Bridge.timer = setTimeout(Bridge.step, seconds * 1000);
    },

    step() {
      Bridge.due = null;
      Bridge.wanted = Bridge.showing;
      if (Bridge.showing || !Bridge.canvas) return;
      const seconds = _page_step();
      if (seconds >= 0) Bridge.stepIn(seconds);
    },

    receive({data: {call, args = [], text = '', shown}}) {
      if (shown) Bridge.showing = false;
      if (call) {
        Bridge.text = new TextEncoder().encode(text);
        Module[`_${call}`](...args);
      }
      if (!shown || Bridge.wanted) Bridge.stepIn(0);
    },
  },

  bridge_connect__sig: 'v',
  bridge_connect__deps: ['$Bridge', '$runtimeKeepalivePush'],
  bridge_connect: () => {
    runtimeKeepalivePush();
    const [page, host] = [new MessageChannel(), new MessageChannel()];
    Bridge.page = page.port1;
    Bridge.host = host.port1;
    Bridge.page.onmessage = Bridge.host.onmessage = Bridge.receive;
    // This is how Emscripten has a thread call a function of the host's Module.
    const ports = [page.port2, host.port2];
    postMessage({cmd: 'callHandler', handler: 'connect', args: ports}, ports);
  },

  bridge_make_canvas__sig: 'i',
  bridge_make_canvas__deps: ['$GL'],
  bridge_make_canvas: () => {
    const canvas = new OffscreenCanvas(1, 1);
    const context = GL.createContext(canvas, {majorVersion: 2, alpha: false, antialias: false, depth: false});
    if (!context) return false;
    GL.makeContextCurrent(context);
    canvas.addEventListener('webglcontextlost', () => Bridge.page.postMessage({subject: 'graphics lost'}));
    Bridge.canvas = canvas;
    return true;
  },

  bridge_resize_canvas__sig: 'vii',
  bridge_resize_canvas: (width, height) => {
    Object.assign(Bridge.canvas, {width, height});
  },

  bridge_show_frame__sig: 'v',
  bridge_show_frame: () => {
    if (GLctx.isContextLost()) return;
    const frame = Bridge.canvas.transferToImageBitmap();
    Bridge.showing = true;
    Bridge.page.postMessage({subject: 'frame', content: frame}, [frame]);
  },

  bridge_post__sig: 'vppp',
  bridge_post__deps: ['$UTF8ToString'],
  bridge_post: (subject, bytes, size) => {
    Bridge.page.postMessage({subject: UTF8ToString(subject), content: HEAPU8.slice(bytes, bytes + size)});
  },

  bridge_read_clipboard__sig: 'v',
  bridge_read_clipboard: () => {
    // Its length, which is -1 until the page answers, and then more text than a network may have.
    const shared = new SharedArrayBuffer(5 << 20);
    const length = new Int32Array(shared, 0, 1).fill(-1);
    Bridge.page.postMessage({subject: 'read clipboard', content: shared});
    Atomics.wait(length, 0, -1);
    Bridge.text = new Uint8Array(shared, 4, length[0]);
  },

  bridge_text_size__sig: 'p',
  bridge_text_size: () => Bridge.text.length,

  bridge_copy_text__sig: 'vp',
  bridge_copy_text: (into) => HEAPU8.set(Bridge.text, into),

  bridge_wake__sig: 'v',
  bridge_wake__proxy: 'async',
  bridge_wake: () => Module['wakeWindow']?.(),
});
