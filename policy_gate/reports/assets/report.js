const root = document.documentElement;
const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = current === "dark" ? "light" : "dark";
});

const findings = [...document.querySelectorAll(".finding")];
addEventListener("beforeprint", () => findings.forEach((finding) => (finding.open = true)));

const filters = document.getElementById("filters");
if (filters) {
  const texts = findings.map((finding) => finding.textContent.toLowerCase());
  const apply = () => {
    const { search, ...facets } = Object.fromEntries(new FormData(filters));
    const words = search.toLowerCase().split(/\s+/);
    findings.forEach((finding, index) => {
      const chosen = Object.entries(facets).every(([name, value]) => !value || finding.dataset[name] === value);
      finding.hidden = !(chosen && words.every((word) => texts[index].includes(word)));
    });
    const shown = findings.filter((finding) => !finding.hidden).length;
    filters.querySelector("output").value = `${shown} of ${findings.length} shown`;
  };
  filters.hidden = false;
  filters.addEventListener("input", apply);
  filters.addEventListener("change", apply);
  filters.addEventListener("submit", (event) => event.preventDefault());
  apply();
}
