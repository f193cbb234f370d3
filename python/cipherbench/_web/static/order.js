// A form that queues a job as it stands.
import { $, begin } from "./lab.js";
import { picker } from "./picker.js";

const form = $("form"), files = $(".picker") && picker({});

form.onsubmit = (event) => {
  event.preventDefault();
  const data = new FormData(form);
  data.delete("picked");
  const lists = files ? { files: files.ids() } : { papers: data.getAll("papers") };
  begin($(".primary", form), form.dataset.to, { body: { ...Object.fromEntries(data), ...lists } });
};
