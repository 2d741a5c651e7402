const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading, body) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const numeric = heading.classList.contains("number");
  const compare = (first, second) => {
    const cells = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (!numeric) return direction * collator.compare(cells[0].textContent, cells[1].textContent);
    const [a, b] = cells.map((cell) => Number(cell.dataset.value.replace("inf", "Infinity")));
    // Empty cells go last in either direction.
    return isNaN(a) - isNaN(b) || direction * (a - b) || 0;
  };
  body.append(...[...body.rows].sort(compare));
}

function filterBy(text, body, count) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  for (const row of body.rows) {
    const content = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => content.includes(word));
  }
  const shown = [...body.rows].filter((row) => !row.hidden).length;
  count.textContent = words.length ? `${shown} of ${body.rows.length} rows` : "";
}

for (const table of document.querySelectorAll(".table")) {
  const body = table.querySelector("tbody");
  for (const button of table.querySelectorAll("th button")) {
    button.addEventListener("click", () => sortBy(button.parentNode, body));
  }
  table.querySelector("input")?.addEventListener("input", (event) => {
    filterBy(event.target.value, body, table.querySelector("output"));
  });
}
