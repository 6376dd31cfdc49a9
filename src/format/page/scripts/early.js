// Runs before anything is drawn, so that neither the wrong theme nor the wrong view flashes up.

{
  const root = document.documentElement;
  root.classList.add('live');
  root.classList.toggle('past-overview', /^#(tests?|timeline)\b/.test(location.hash));
  try {
    root.dataset.theme = localStorage.getItem('runform-theme') ?? '';
  } catch {
    // Sandboxed pages have no storage.
  }
}
