import { $ } from "./lab.js";

const form = $("form");
const ticked = () => new FormData(form).getAll("runs");

form?.addEventListener("change", () => {
  const { length } = ticked();
  $(".primary", form).disabled = length !== 2;
  $("#ticked").textContent = ["Tick two runs", "Tick one more", "Two ticked"][length] ?? "Tick only two";
});
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  location.assign(`/compare/${ticked().map(encodeURIComponent).join("/")}`);
});
