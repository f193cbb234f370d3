import { $, $$ } from "./lab.js";

const form = $("form");
const ticked = () => new FormData(form).getAll("runs");

form?.addEventListener("change", () => {
  const { length } = ticked();
  $(".primary", form).disabled = length !== 2;
  $("#ticked").textContent = ["Tick two runs", "Tick one more", "Two ticked"][length] ?? "Tick only two";
});
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  $("#ticked").textContent = "Drawing the comparison…";
  location.assign(`/compare/${ticked().map(encodeURIComponent).join("/")}`);
});
// A report takes some seconds to draw.
for (const link of $$(".runs a")) link.onclick = () => link.classList.add("opening");
addEventListener("pageshow", () => $$(".opening").forEach((link) => link.classList.remove("opening")));
