// Runs in a notebook's page. The frame's URL is of the kernel's machine, so it is changed to
// jupyter-server-proxy's if that answers.

for (const frame of document.querySelectorAll("iframe")) {
  const direct = frame.dataset.voxscope;
  if (!direct) continue;
  delete frame.dataset.voxscope;
  const { port, search, hash } = new URL(direct);
  const settings = document.getElementById("jupyter-config-data")?.textContent;
  const base = settings ? JSON.parse(settings).baseUrl : document.body.dataset.baseUrl;
  if (!base) continue;
  const proxied = `${base}proxy/${port}/${search}`;
  fetch(proxied).then(({ ok }) => {
    if (!ok) return;
    frame.src = proxied + hash;
    frame.nextElementSibling?.querySelector("a")?.setAttribute("href", frame.src);
    frame.nextElementSibling?.querySelector("span")?.remove();
  });
}
