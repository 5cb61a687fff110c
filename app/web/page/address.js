// What the page's address asks for. Anyone may have written it, so it yields only data for the program's own readers.

import {fetchFromSite} from './loading.js';

const linkPrefix = '#link=';
// Twice what "Copy link" packs, and what a lesson file may hold.
const mostLinkBytes = 512 << 10;
const mostLessonBytes = 160 << 20;

const query = new URLSearchParams(location.search);
const isNumber = (text) => /^\d+$/.test(text ?? '');
const hasLink = () => location.hash.startsWith(linkPrefix);

export function commandLine() {
  const words = query.has('probe') ? ['--probe=/probe'] : [];
  if (hasLink()) return words;
  if (query.get('sample')) words.push(`--sample=${query.get('sample').slice(0, 100)}`);
  if (isNumber(query.get('lesson'))) words.push(`--lesson=${query.get('lesson').slice(0, 9)}`);
  return words;
}

function readAtMost(stream, most, what) {
  let size = 0;
  let refusal;
  const limit = new TransformStream({
    transform(chunk, limited) {
      if ((size += chunk.length) > most) throw (refusal = new Error(`${what} is too large to open.`));
      limited.enqueue(chunk);
    },
  });
  return new Response(stream.pipeThrough(limit))
      .blob()
      .catch(() => { throw refusal ?? new Error(`${what} is damaged or cut short.`); });
}

// After the # sign, which no browser sends to the server.
export async function linkTo(lesson) {
  const packed =
      await new Response(new Blob([lesson]).stream().pipeThrough(new CompressionStream('deflate'))).arrayBuffer();
  const letters = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(''));
  return location.origin + location.pathname + linkPrefix +
      letters.replace(/[+/=]/g, (sign) => ({'+': '-', '/': '_', '=': ''})[sign]);
}

export async function linkedLesson() {
  if (!hasLink()) return null;
  let packed;
  try {
    const letters = location.hash.slice(linkPrefix.length).replaceAll('-', '+').replaceAll('_', '/');
    packed = new Blob([Uint8Array.from(atob(letters), (letter) => letter.charCodeAt(0))]);
  } catch {
    throw new Error('The link is damaged or cut short.');
  }
  const file =
      await readAtMost(packed.stream().pipeThrough(new DecompressionStream('deflate')), mostLinkBytes, 'The link');
  return {files: [{path: 'link.lesson', file}]};
}

// The files to open at the start, if any: a link's, those of ?lesson=, or those that the site was exported with.
export async function firstLesson(site) {
  if (hasLink()) return linkedLesson();
  const named = query.get('lesson');
  if (named && !isNumber(named)) {
    const address = new URL(named, location.href);
    if (address.origin !== location.origin) throw new Error('A lesson must lie on the same site as this page.');
    const file = await readAtMost((await fetchFromSite(address)).body, mostLessonBytes, 'The lesson');
    return {files: [{path: 'shared.lesson', file}]};
  }
  if (!site.lesson || named || query.get('sample')) return null;
  const fetchFile = async (path) =>
      ({path, file: await (await fetchFromSite(path.split('/').map(encodeURIComponent).join('/'))).blob()});
  return {files: await Promise.all(site.lesson.map(fetchFile)), opened: site.lesson[0]};
}
