import { h } from './dom.js';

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

/** Asks first. The change gets the values of the dialog's fields, and if it fails the dialog stays and says why. */
export function ask({ title, body, verb, danger = false }, change) {
  const failure = h('p.failure', { role: 'alert' });
  const confirm = h(danger ? 'button.danger.solid' : 'button.primary', verb);
  const back = h('button', { type: 'button', autofocus: danger, onclick: () => dialog.close() }, 'Go back');
  const form = h(
    'form',
    { onsubmit },
    h('h2', { id: 'question' }, title),
    body,
    failure,
    h('div.actions', back, confirm),
  );
  const dialog = h('dialog', { 'aria-labelledby': 'question' }, form);

  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      toast(await change(Object.fromEntries(new FormData(form))));
      dialog.close();
    } catch (error) {
      if (dialog.open) failure.textContent = error.message;
      else toast(error.message, true);
    }
    confirm.disabled = false;
    refresh();
  }

  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
