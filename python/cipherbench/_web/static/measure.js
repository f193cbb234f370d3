import { $, $$, ask, begin, complain, offer } from "./lab.js";
import { picker } from "./picker.js";

const PAUSE_MS = 350;
const form = $("form"), files = picker({ onchange: changed });
const inputs = (name) => $$(`[name=${name}]`, form);
const ticked = (name) => inputs(name).filter((input) => input.checked && !input.disabled);
let timer, questions = 0;

function narrow() {
  const ciphers = ticked("ciphers"), chosen = [...files.chosen.values()];
  const has = (provider, cipher) => !provider.dataset.ciphers || provider.dataset.ciphers.split(" ").includes(cipher.value);
  for (const input of inputs("providers")) offer(input, !ciphers.length || ciphers.some((cipher) => has(input, cipher)));
  // XTS needs a 128-bit block, and only the libraries have it.
  const libraries = ticked("providers").filter(({ value }) => value !== "native");
  const xts = ciphers.some((cipher) => cipher.dataset.block === "16" && libraries.some((library) => has(library, cipher)));
  const blocks = ciphers.some((cipher) => cipher.dataset.kind === "block");
  for (const input of inputs("modes")) offer(input, blocks && (input.value !== "xts" || xts));
  for (const input of inputs("key_bits")) offer(input, ciphers.some((cipher) => cipher.dataset.keys.split(" ").includes(input.value)));
  for (const input of inputs("sizes")) offer(input, !chosen.length);
  offer(inputs("each")[0], chosen.some(({ kind }) => kind === "folder"));
  for (const name of ["modes", "key_bits", "sizes", "each"]) $(`#${name}`).hidden = inputs(name).every((input) => input.disabled);
}

function study() {
  const data = new FormData(form), body = { files: files.ids(), each: data.has("each") };
  for (const name of ["sizes", "ciphers", "modes", "key_bits", "providers", "operations"]) body[name] = data.getAll(name);
  for (const name of ["effort", "scope", "head", "max_time"]) body[name] = data.get(name);
  return body;
}

function forecast(time, detail) {
  $("#expected").textContent = time;
  $("#plan").textContent = detail;
}

// The command line comes at once. The time needs a pilot, which waits until the choosing pauses.
async function estimate(pilot) {
  const question = questions;
  const plan = await ask("POST", "/api/estimate", { body: study(), query: { pilot } }).catch((problem) => problem);
  if (question !== questions) return;
  complain(plan);
  $("#same").hidden = !plan.command;
  $("#same code").textContent = plan.command ?? "";
  if (plan.expected) forecast(`About ${plan.expected}`, plan.plan);
  else if (plan.ahead) forecast("Not yet known", `It will wait for ${plan.ahead === 1 ? "the study that is running" : `${plan.ahead} others`}`);
  else if (pilot || plan.error) forecast("Not known", "");
  else timer = setTimeout(estimate, PAUSE_MS, true);
}

function changed() {
  narrow();
  questions += 1;
  forecast("…", "Trying each case once");
  clearTimeout(timer);
  estimate(false);
}

function apply(preset) {
  for (const [name, values] of Object.entries(JSON.parse(preset.dataset.fields))) {
    for (const input of inputs(name)) input.checked = values.map(String).includes(input.value);
  }
}

form.onchange = ({ target }) => {
  if (target.name === "preset") apply(target);
  else if (target.name !== "each") for (const preset of inputs("preset")) preset.checked = false;
  changed();
};
form.onsubmit = (event) => {
  event.preventDefault();
  questions += 1;
  clearTimeout(timer);
  begin($(".primary", form), "/api/studies", { body: study() });
};
apply(inputs("preset")[0]);
changed();
