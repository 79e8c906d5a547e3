// The operations of the HTTP API, at the dashboard's own address.

const GET_TIMEOUT = 30_000;
/** Longer than the server waits for the database. */
const POST_TIMEOUT = 70_000;

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

let caller = { name: '', rights: [] };
let clockOffset = 0;
let page = new AbortController();

export const may = right => caller.rights.includes(right);

/** The server's time, since a browser's clock may be wrong. */
export const now = () => Date.now() + clockOffset;

export async function identify() {
  caller = await read(await request('caller', { signal: AbortSignal.timeout(GET_TIMEOUT) }));
  return caller;
}

/** Without the values that are null, undefined or empty. */
export const given = values => Object.fromEntries(Object.entries(values).filter(([, value]) => (value ?? '') !== ''));

/** Gives up the reads of a page that has been left, which would keep the browser's few connections. */
export function abandonReads() {
  page.abort();
  page = new AbortController();
}

export async function get(path, query = {}, timeout = GET_TIMEOUT) {
  const values = Object.entries(query).filter(([, value]) => value != null);
  const signal = AbortSignal.any([page.signal, AbortSignal.timeout(timeout)]);
  return read(await request(`${path}?${new URLSearchParams(values)}`, { signal }));
}

/** Null if it is not there. */
export const find = (path, query) =>
  get(path, query).catch(error => {
    if (error.status !== 404) throw error;
    return null;
  });

/** The body is an object, or JSON text. */
export async function post(path, body = {}) {
  const { csrf } = await identify();
  const attempt = token =>
    request(path, {
      method: 'POST',
      signal: AbortSignal.timeout(POST_TIMEOUT),
      headers: { 'Content-Type': 'application/json', ...(csrf && { [csrf.header]: token }) },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
  const response = await attempt(csrf?.token);
  // Spring Security's csrf.spa() wants its cookie's value in the header, and refuses the token that it hands to pages.
  const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
  const turnedAway = !response.ok && response.status < 500 && !isProblem(response);
  return read(csrf && cookie && turnedAway ? await attempt(cookie) : response);
}

async function request(path, options) {
  const url = new URL(`data/${path}`, location.origin + location.pathname);
  try {
    return await fetch(url, {
      ...options,
      redirect: 'manual',
      headers: { Accept: 'application/json', ...options.headers },
    });
  } catch {
    const doubt = options.method === 'POST' ? '. The change may or may not have been made' : '';
    throw new Refusal(0, `The application ${options.signal.aborted ? 'does not answer' : 'cannot be reached'}${doubt}`);
  }
}

const isProblem = response => response.headers.get('Content-Type')?.startsWith('application/problem+json');

async function read(response) {
  if (response.ok) {
    setClock(Date.parse(response.headers.get('Date')));
    return response.json();
  }
  if (isProblem(response)) throw new Refusal(response.status, (await response.json()).detail);
  throw new Refusal(
    0,
    [0, 401, 403].includes(response.status)
      ? 'The application turned the request away. Reload the page to sign in'
      : `The application answered with status ${response.status}`,
  );
}

/** The header has whole seconds, so a small difference means nothing. */
function setClock(serverTime) {
  const offset = serverTime - Date.now();
  clockOffset = Math.abs(offset) > 2000 ? offset : 0;
}
