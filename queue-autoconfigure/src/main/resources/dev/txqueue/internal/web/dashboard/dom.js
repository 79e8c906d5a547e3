// Every element is made here. A string always becomes a text node, so stored text cannot become markup.

const SVG_TAGS = new Set(['svg', 'g', 'path', 'rect', 'title']);
const HANDLERS = ['onclick', 'onsubmit', 'oninput'];

/** h('a.link', {href}, 'text'). The attributes are optional, and null, undefined and false children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) element[name] = value;
    else if (isPresent(value)) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...present(rest));
  return element;
}

const isPresent = value => value != null && value !== false;

export const present = children => children.flat(Infinity).filter(isPresent);

/** Gives the parent these children, and keeps the nodes that it can, with their focus, selection and typed text. */
export function patch(parent, children) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const wanted = children.map(child => {
    const old = spare.get(identity(child))?.shift();
    return old ? update(old, child) : child;
  });
  [...spare.values()].flat().forEach(node => node.remove());
  wanted.forEach((node, index) => {
    const there = parent.childNodes[index] ?? null;
    if (there !== node) parent.insertBefore(node, there);
  });
}

const identity = node => `${node.nodeName} ${node.dataset?.key ?? node.classList?.[0] ?? ''}`;

function update(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === 'open' || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  HANDLERS.forEach(name => {
    old[name] = fresh[name];
  });
  patch(old, [...fresh.childNodes]);
  return old;
}
