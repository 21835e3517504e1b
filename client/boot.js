// Applies the stored layout, colours and typeface before the first paint, so that the defaults never flash.

// Modules cannot load from a file: URL, so the static page is shown there.
if (location.protocol !== "file:") {
  const { dataset } = document.documentElement;
  dataset.reader = "loading";
  try {
    const settings = JSON.parse(localStorage[`riverlet:${new URL(".", location.href).pathname}`] ?? "{}");
    for (const name of ["layout", "colours", "typeface"]) {
      if (settings[name]) dataset[name] = settings[name];
    }
    if (settings.returning) dataset.reader = "waiting";
  } catch {
    // Storage is blocked, so the defaults apply.
  }
  if (!["", "#/unread", "#/all"].includes(location.hash)) dataset.reader = "waiting";
}
