// Applies the reader's light or dark setting before the first paint.

try {
  const { colours } = JSON.parse(localStorage[`riverlet:${new URL("..", location.href).pathname}`]);
  if (colours) document.documentElement.dataset.colours = colours;
} catch {
  // Nothing is stored, or storage is blocked, so the system's preference applies.
}
