// What the theme leaves undone: drawers that close, readable search results, tables that fit.
(() => {
  document.querySelectorAll("dialog[id$=sidebar-modal]").forEach((drawer) =>
    drawer.addEventListener("click", (event) => event.target.closest("a[href]") && drawer.close()),
  );

  // A search result quotes the page before MathJax has seen it. Keep simple symbols, drop the rest.
  const SYMBOLS = {
    alpha: "α", beta: "β", Delta: "Δ", eta: "η", lambda: "λ", chi: "χ", mid: "|", times: "×",
  };
  const plain = (tex) => {
    const text = tex.trim().slice(2, -2).replace(/\\([a-z]+)/gi, (all, n) => SYMBOLS[n] ?? all);
    return /[\\{^]/.test(text) ? "…" : text.replaceAll("_", "");
  };
  if (typeof Search != "undefined") {
    const htmlToText = Search.htmlToText;
    Search.htmlToText = (html, anchor) => {
      const page = new DOMParser().parseFromString(html, "text/html");
      page.querySelectorAll(".math").forEach((e) => e.replaceWith(plain(e.textContent)));
      const unread =
        ".cell_input, td svg, .output.stream, .doctest, details.hide > summary, .onlyprint, .bd-header-article";
      page.querySelectorAll(unread).forEach((e) => e.remove());
      return htmlToText(page.documentElement.outerHTML, anchor);
    };
    // The guide, and a chapter about the word, come before the many names in the reference.
    const query = new URL(location).searchParams.get("q")?.trim().toLowerCase();
    Scorer.score = ([page, title, anchor, , score]) => {
      const isAbout = !anchor && title.toLowerCase().includes(query);
      if (page == "book/guide") return 5 * Math.max(score, Scorer.title);
      return page.startsWith("notebooks/") ? (isAbout ? 6 : 3) * score : score;
    };
  }

  // Results arrive one by one, too late for the browser to find its place after Back.
  const results = document.querySelector("#search-results");
  if (results) {
    const place = history.state?.place;
    const keep = () => history.replaceState({ place: scrollY }, "");
    results.addEventListener("click", keep);
    const returning = new ResizeObserver(() => scrollTo({ top: place, behavior: "instant" }));
    if (place) returning.observe(results);
    for (const move of ["wheel", "pointerdown", "keydown"]) {
      addEventListener(move, () => returning.disconnect(), { once: true, passive: true });
    }
  }

  // The theme loads its search on every page, so Sphinx takes each for the page of results, and
  // highlights nothing. A result's link carries the words instead.
  const carryWords = (event) => {
    const link = event.target.closest?.("#search-results a[href]");
    if (!link) return;
    const url = new URL(link.href);
    url.searchParams.set("words", localStorage.getItem("sphinx_highlight_terms") ?? "");
    link.href = url;
  };
  for (const kind of ["pointerdown", "focusin", "click"]) addEventListener(kind, carryWords, true);
  const showWords = () => {
    const words = new URL(location).searchParams.get("words")?.split(/\s+/).filter(Boolean) ?? [];
    if (!words.length) return;
    const article = document.querySelector("article");
    words.forEach((word) => _highlightText(article, word, "highlighted"));
    const first = [...article.querySelectorAll(".highlighted")].find((e) => e.checkVisibility());
    if (!location.hash) first?.scrollIntoView({ block: "center", behavior: "instant" });
  };

  // A copy of a table with its first `labels` columns, and those from `start` up to `end`.
  const columns = (table, labels, start, end) => {
    const copy = table.cloneNode(true), takenUntil = [];
    [...copy.rows].forEach((row, r) => {
      let first = 0;
      for (const cell of [...row.cells]) {
        while (takenUntil[first] > r) first++;
        const spanned = Array.from({ length: cell.colSpan }, () => first++);
        spanned.forEach((c) => (takenUntil[c] = r + cell.rowSpan));
        const kept = spanned.filter((c) => c < labels || (start <= c && c < end)).length;
        kept ? (cell.colSpan = kept) : cell.remove();
      }
    });
    return copy;
  };

  // Numbers go into several tables, one under another, each with the labels of the rows.
  const split = (table, fits) => {
    const first = table.querySelector("td").parentElement, count = first.cells.length, parts = [];
    const labels = first.querySelectorAll("th").length || 1;
    const part = (start, end) => table.parentElement.appendChild(columns(table, labels, start, end));
    for (let width = count - labels; width > 0; width--) {
      parts.splice(0).forEach((each) => each.remove());
      const even = Math.ceil((count - labels) / Math.ceil((count - labels) / width));
      for (let start = labels; start < count; start += even) parts.push(part(start, start + even));
      if (parts.every(fits)) break;
    }
    parts.forEach((each) => fits(each) || each.classList.add("wrapped"));
    return parts;
  };

  // Prose goes into one block for each row, with the column's name before each cell.
  const stack = (table) => {
    const copy = table.parentElement.appendChild(table.cloneNode(true));
    const heads = [...copy.rows].filter((row) => !row.querySelector("td"));
    const names = [...(heads[0]?.cells ?? [])];
    heads.forEach((row) => row.remove());
    copy.classList.add("stacked");
    for (const row of copy.rows) {
      [...row.cells].reverse().slice(0, -1).forEach((cell, i) => {
        const name = names.at(-1 - i), label = document.createElement("small");
        if (!cell.textContent.trim()) return cell.remove();
        label.innerHTML = (name?.querySelector("p") ?? name)?.innerHTML ?? "";
        cell.prepend(label);
      });
    }
    return [copy];
  };

  const reflow = (table) => {
    const box = table.parentElement, cells = table.querySelectorAll("td");
    const wordy = [...cells].some((cell) => !cell.querySelector("svg") && cell.textContent.length > 45);
    const prose = wordy || table.closest(".prose");
    let copies = [], room;
    const fits = (each) => each.offsetWidth <= room + 1;
    const fit = () => {
      if (!cells.length || !box.clientWidth || box.clientWidth == room) return;
      copies.splice(0).forEach((copy) => copy.remove());
      table.classList.remove("replaced", "tight");
      room = box.clientWidth;
      const cramped = wordy && room / table.rows[0].cells.length < 130;
      if (!fits(table)) table.classList.add("tight");
      if (fits(table) && !cramped) return;
      copies = prose ? stack(table) : split(table, fits);
      if (copies.length) table.classList.add("replaced");
    };
    fit();
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(box);
  };

  // A formula that is a little too wide gets smaller type. One far too wide still scrolls.
  const shrink = (formula) => {
    const math = formula.querySelector("mjx-math"), box = formula.parentElement;
    const fit = () => {
      math.style.fontSize = "";
      const glyphs = [...math.querySelectorAll("mjx-c")].map((each) => each.getBoundingClientRect());
      const width = Math.max(...glyphs.map((e) => e.right)) - Math.min(...glyphs.map((e) => e.left));
      const share = (box.clientWidth - 8) / width;
      if (box.clientWidth && share < 1) math.style.fontSize = `${Math.max(share, 0.7)}em`;
    };
    fit();
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(box);
  };

  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    document.querySelectorAll("article mjx-container[display]").forEach(shrink);
    document.querySelectorAll("article table").forEach(reflow);
    showWords();
    document.documentElement.classList.add("laid-out");
  });

  // Formulas, tables and charts change height after the browser has gone to a link's section.
  // Hold the section in place until the reader moves.
  const hold = new ResizeObserver(() =>
    document.querySelector(":target")?.scrollIntoView({ behavior: "instant" }),
  );
  if (performance.getEntriesByType("navigation")[0]?.type == "navigate" && location.hash) {
    hold.observe(document.querySelector("article"));
  }
  for (const move of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(move, () => hold.disconnect(), { once: true, passive: true });
  }
})();
