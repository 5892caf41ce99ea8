// Shows cases and transcripts over the report, by the address, so that Back and shared links work.

const viewer = document.getElementById("viewer");
const VIEWS = new Map([
  ["#cases", casesView],
  ["#cell", cellView],
]);
/** The list that was last shown, so that coming back to it finds the reader's place. */
let lastList = null;

async function viewAt(hash) {
  if (lastList?.hash === hash) return lastList;
  const [name, query] = hash.split("?");
  const parameters = Object.fromEntries(new URLSearchParams(query));
  try {
    const view = await VIEWS.get(name)(await readSuite(parameters.suite), parameters);
    const list = address("cases", { suite: parameters.suite, model: parameters.model });
    return { ...view, back: name === "#cell" && (lastList?.hash ?? list) };
  } catch (error) {
    return { title: "Nothing to show", content: [element("p", {}, error.message)], back: lastList?.hash };
  }
}

function show(view) {
  view.body ??= element("div.body", { tabIndex: -1 }, view.content);
  const back = view.back && element("a.button", { href: view.back }, "← Cases");
  const close = element("button.button", { type: "button", onclick: () => viewer.close() }, "Close");
  viewer.replaceChildren(
    element("header", {}, back, element("h2", { id: "viewer-title" }, view.title), close),
    view.body,
  );
  if (!viewer.open) viewer.showModal();
  (view.opened ?? view.body).focus();
  view.body.onclick = ({ target }) => {
    const opened = target.closest("a.cell");
    if (opened) lastList = { ...view, hash: location.hash, opened };
  };
}

function isView(hash) {
  return VIEWS.has(hash.split("?")[0]);
}

async function follow() {
  const hash = location.hash;
  if (!isView(hash)) return viewer.close();
  const view = await viewAt(hash);
  if (hash === location.hash) show(view);
}

viewer.addEventListener("close", () => {
  if (viewer.open) return;
  lastList = null;
  if (isView(location.hash)) history.pushState(null, "", location.href.split("#")[0]);
});
viewer.addEventListener("click", ({ target }) => target === viewer && viewer.close());
addEventListener("hashchange", follow);
follow();
