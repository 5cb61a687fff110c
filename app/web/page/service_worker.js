// Threads need a page that is isolated from other origins. A plain file server sends no such headers, so this adds
// them. It keeps nothing, and leaves the site's other pages alone.

addEventListener('install', () => skipWaiting());

addEventListener('fetch', (event) => {
  const {origin, pathname} = new URL(event.request.url);
  const name = (origin + pathname).slice(registration.scope.length);
  const isOurs = event.request.mode === 'navigate' ?
      ['', 'index.html'].includes(name) :
      ['host_worker.js', 'job_worker.js', 'shapescope.js'].includes(name);
  if (isOurs) event.respondWith(fetch(event.request).then(isolated));
});

function isolated(response) {
  if (!response.ok) return response;
  const headers = new Headers(response.headers);
  headers.set('Cross-Origin-Opener-Policy', 'same-origin');
  headers.set('Cross-Origin-Embedder-Policy', 'require-corp');
  return new Response(response.body, {headers});
}
