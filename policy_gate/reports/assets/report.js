const root = document.documentElement;
const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = current === "dark" ? "light" : "dark";
});

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((each) => (each.open = true));
});
addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)));

const filters = document.getElementById("filters");
if (filters) {
  const findings = [...document.querySelectorAll(".finding")];
  const texts = findings.map((finding) => finding.textContent.toLowerCase());
  const more = document.getElementById("more");
  const page = Number(filters.dataset.page);
  let room = page;

  const show = () => {
    const { search, ...facets } = Object.fromEntries(new FormData(filters));
    const words = search.toLowerCase().split(/\s+/);
    const chosen = Object.entries(facets).filter(([, value]) => value);
    let matches = 0;
    findings.forEach((finding, index) => {
      finding.hidden = !(
        chosen.every(([name, value]) => finding.dataset[name] === value) &&
        words.every((word) => texts[index].includes(word))
      );
      finding.classList.toggle("later", !finding.hidden && ++matches > room);
    });
    const fill = (phrase, numbers) => phrase.replace(/{(\w+)}/g, (_, name) => numbers[name].toLocaleString("en"));
    filters.querySelector("output").value = fill(filters.dataset.phrase, { count: matches, total: findings.length });
    more.hidden = matches <= room;
    more.textContent = fill(more.dataset.phrase, { count: matches - room });
  };
  const filter = () => {
    room = page;
    show();
  };

  filters.hidden = false;
  filters.addEventListener("input", filter);
  filters.addEventListener("change", (event) => event.target.name === "search" || filter());
  filters.addEventListener("submit", (event) => event.preventDefault());
  for (const button of document.querySelectorAll(".stack button")) {
    button.hidden = false;
    button.addEventListener("click", () => {
      filters.reset();
      if (filters.elements.stack) filters.elements.stack.value = button.value;
      filter();
      document.getElementById("findings").scrollIntoView();
    });
  }
  more.addEventListener("click", () => {
    room *= 3;
    show();
  });
  show();
}
