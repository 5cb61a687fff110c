// The mouse, the trackpad and fingers.

import {ctrl, modifiersOf} from './keys.js';

// In pixels of CSS.
const wheelNotch = 90;
const fingerSlack = 8;
// What the window zooms by for a notch.
const zoomStep = 1.25;
const longPressMilliseconds = 550;

export function listenToPointer(canvas, send, takeFocus) {
  const move = ({clientX, clientY}) => send('page_move', [clientX * devicePixelRatio, clientY * devicePixelRatio]);
  const click = (button) => [true, false].forEach((down) => send('page_button', [button, down, 0]));
  const zoom = (factor) => {
    send('page_wheel', [0, Math.log(factor) / Math.log(zoomStep), ctrl]);
    send('page_wheel', [0, 0, 0]);
  };

  // The bits are the left, the right and the middle button, which is also GLFW's order.
  let buttons = 0;
  const followMouse = (event) => {
    move(event);
    for (const button of [0, 1, 2]) {
      if ((buttons ^ event.buttons) & (1 << button))
        send('page_button', [button, Boolean(event.buttons & (1 << button)), modifiersOf(event)]);
    }
    buttons = event.buttons;
  };

  // One finger taps, presses long for the menu, or swipes. Two pinch.
  const fingers = new Map();
  let gesture = null;
  let pressTimer;
  const endSwipe = (next) => {
    clearTimeout(pressTimer);
    if (gesture === 'swipe') send('page_end_swipe');
    gesture = next;
  };
  const pair = () => {
    const [a, b] = fingers.values();
    return {
      clientX: (a.clientX + b.clientX) / 2,
      clientY: (a.clientY + b.clientY) / 2,
      span: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY)
    };
  };
  const touch = {
    pointerdown(event) {
      fingers.set(event.pointerId, event);
      if (fingers.size > 1) return endSwipe('pinch');
      gesture = 'tap';
      move(event);
      pressTimer = setTimeout(() => {
        gesture = 'menu';
        click(1);
      }, longPressMilliseconds);
    },
    pointermove(event) {
      const first = fingers.get(event.pointerId);
      if (!first) return;
      if (gesture === 'pinch' && fingers.size === 2) {
        const before = pair();
        fingers.set(event.pointerId, event);
        const after = pair();
        move(after);
        if (before.span > 0 && after.span > 0) zoom(after.span / before.span);
        return;
      }
      const moved = [event.clientX - first.clientX, event.clientY - first.clientY];
      if (gesture === 'tap' && Math.hypot(...moved) > fingerSlack) {
        endSwipe('swipe');
        send('page_begin_swipe', moved);
      }
      if (gesture === 'swipe') move(event);
      if (gesture !== 'tap') fingers.set(event.pointerId, event);
    },
    pointerup(event) {
      if (gesture === 'tap' && event.type === 'pointerup') click(0);
      fingers.delete(event.pointerId);
      endSwipe(null);
    },
    pointercancel: (event) => touch.pointerup(event),
  };

  for (const type of Object.keys(touch)) {
    canvas.addEventListener(type, (event) => {
      if (type === 'pointerdown') canvas.setPointerCapture(event.pointerId);
      if (type !== 'pointermove') takeFocus();
      (event.pointerType === 'touch' ? touch[type] : followMouse)(event);
    });
  }
  canvas.addEventListener('pointerleave', (event) => event.pointerType !== 'touch' && send('page_leave'));
  for (const type of ['mousedown', 'contextmenu']) canvas.addEventListener(type, (event) => event.preventDefault());

  let wheelMods = 0;
  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    move(event);
    const pixels = [1, wheelNotch / 3, innerHeight][event.deltaMode];
    // A pinch on a trackpad comes as small steps of the wheel with Ctrl, of a hundred times the logarithm of the zoom.
    if (event.ctrlKey && !(wheelMods & ctrl))
      return zoom(Math.exp(-Math.max(-25, Math.min(event.deltaY * pixels, 25)) / 100));
    send('page_wheel', [-event.deltaX * pixels / wheelNotch, -event.deltaY * pixels / wheelNotch, modifiersOf(event)]);
  }, {passive: false});
  for (const type of ['keydown', 'keyup', 'blur'])
    addEventListener(type, (event) => (wheelMods = modifiersOf(event)), true);

  // Safari reports a pinch on a trackpad in its own way.
  let gestureScale = 1;
  canvas.addEventListener('gesturestart', (event) => {
    event.preventDefault();
    gestureScale = 1;
  });
  canvas.addEventListener('gesturechange', (event) => {
    event.preventDefault();
    if (fingers.size === 0) zoom(event.scale / gestureScale);
    gestureScale = event.scale;
  });
}
