// The operations of the HTTP API, at the dashboard's own address.

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

let caller = { name: '', rights: [] };
let clockOffset = 0;

export const may = right => caller.rights.includes(right);

/** The server's time, since a browser's clock may be wrong. */
export const now = () => Date.now() + clockOffset;

export async function identify() {
  caller = await get('caller');
  return caller;
}

/** Without the values that are null, undefined or empty. */
export const given = values => Object.fromEntries(Object.entries(values).filter(([, value]) => (value ?? '') !== ''));

export async function get(path, query = {}) {
  const values = Object.entries(query).filter(([, value]) => value != null);
  return read(await request(`${path}?${new URLSearchParams(values)}`, {}));
}

/** The body is an object, or JSON text. */
export async function post(path, body = {}) {
  const { csrf } = await identify();
  const attempt = token =>
    request(path, {
      method: 'POST',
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
    throw new Refusal(0, 'The application cannot be reached');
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
