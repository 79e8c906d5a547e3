import { h } from './dom.js';
import { valuesOf } from './widgets.js';

let toastTimer;

export function toast(content, failed = false) {
  const box = document.getElementById('toast');
  box.replaceChildren(h(failed ? 'p.failed' : 'p', content));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 8000);
}

export const refresh = () => dispatchEvent(new Event('refresh'));

/** Does something at once. It returns what to tell the operator. */
export async function perform(change) {
  try {
    toast(await change());
  } catch (error) {
    toast(error.message, true);
  }
  refresh();
}

export const closeDialogs = () => document.querySelectorAll('dialog').forEach(dialog => dialog.close());

/**
 * Asks first. The change gets the values of the dialog's fields, and if it fails the dialog stays and says why. Nothing
 * can be confirmed until prepare() has ended. Both get a signal, which tells a stoppable change to stop.
 */
export function ask({ title, body, verb, danger = false, prepare, stoppable = false }, change) {
  const stop = new AbortController();
  const failure = h('p.failure', { role: 'alert' });
  // Not disabled, which would drop its focus.
  const confirm = h(danger ? 'button.danger.solid' : 'button.primary', { 'aria-disabled': prepare && 'true' }, verb);
  const back = h('button', { type: 'button', autofocus: danger, onclick: leave }, 'Go back');
  const form = h(
    'form',
    { onsubmit },
    h('h2', { id: 'question' }, title),
    body,
    failure,
    h('div.actions', back, confirm),
  );
  const dialog = h('dialog', { 'aria-labelledby': 'question' }, form);
  let running = false;

  function leave(event) {
    event.preventDefault();
    if (!running) dialog.close();
    else if (stoppable) {
      stop.abort();
      back.textContent = 'Stopping…';
    }
  }

  function setRunning(value) {
    running = value;
    confirm.ariaDisabled = String(running);
    back.ariaDisabled = String(running && !stoppable);
    back.textContent = running && stoppable ? 'Stop' : 'Go back';
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled === 'true') return;
    failure.textContent = '';
    setRunning(true);
    try {
      toast(await change(valuesOf(form), stop.signal));
      dialog.close();
    } catch (error) {
      if (dialog.open) failure.textContent = error.message;
      else toast(error.message, true);
    }
    setRunning(false);
    refresh();
  }

  dialog.addEventListener('cancel', leave);
  dialog.addEventListener('close', () => {
    stop.abort();
    dialog.remove();
    if (document.activeElement === document.body) document.querySelector('main').focus({ preventScroll: true });
  });
  document.body.append(dialog);
  dialog.showModal();
  prepare?.(stop.signal).then(
    () => setRunning(false),
    error => failure.append(error.message),
  );
}
