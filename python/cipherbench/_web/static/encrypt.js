import { $, ask, complain, make, sentence } from "./lab.js";
import { picker } from "./picker.js";

const form = $("form"), button = $("#go");
const files = picker({
  many: false,
  onchange() {
    const [file] = files.chosen.values();
    $("#chosen").textContent = file?.name ?? "None is chosen yet";
    if (/\.(age|enc)$/i.test(file?.name) && task().operation === "encrypt") form.task.value = "decrypt";
    narrow();
  },
});

function task() {
  const [operation, named] = form.task.value.split(" ");
  const blocks = form.cipher.selectedOptions[0].dataset.kind === "block";
  return { operation, blocks, cipher: named ? form.cipher.value + (blocks ? `-${form.mode.value}` : "") : "" };
}

function narrow() {
  const { operation, blocks, cipher } = task();
  $("#openssl").hidden = !cipher;
  $("#modes").hidden = !blocks;
  $("#repeated").hidden = operation === "decrypt";
  button.textContent = operation === "encrypt" ? "Encrypt" : "Decrypt";
  complain(null);
}

function show({ file, warnings, command }) {
  $("#name").textContent = file.name;
  $("#size").textContent = file.size;
  $("#notes").replaceChildren(...warnings.map((warning) => make("p", { className: "note" }, sentence(warning))));
  $("#download").href = `/api/added?${new URLSearchParams({ file: file.id })}`;
  $("#made code").textContent = command;
  $("#made").hidden = false;
  $("#download").focus();
}

form.onchange = ({ target }) => target.type === "password" || narrow();
form.onsubmit = async (event) => {
  event.preventDefault();
  const { operation, cipher } = task(), [file] = files.ids(), passphrase = $("#passphrase").value;
  if (!file) return complain({ error: "no file is chosen", hint: "choose one from the list, or drop one in" });
  if (operation === "encrypt" && passphrase !== $("#again").value) return complain({ error: "the two passphrases differ", hint: "type both again" });
  button.disabled = $("#made").hidden = true;
  button.textContent += "ing…";
  let problem;
  try {
    const answer = await ask("POST", "/api/crypt", { body: { operation, file, passphrase, cipher, derivation: form.derivation.value } });
    if (answer.error) throw answer;
    show(answer);
    $("#passphrase").value = $("#again").value = "";
    files.refresh();
  } catch (fault) {
    problem = fault;
  }
  button.disabled = false;
  narrow();
  complain(problem);
};
