// Runs in hanim-live's page, for character.py. Poses go in where the connection would put them.
async (frames) => {
  const { state, update } = await import("/page/state.js");
  const { runtime } = document.querySelector("x3d");
  const drawn = () =>
    new Promise((resolve) => {
      let entered;
      runtime.enterFrame = () => (entered = performance.now());
      runtime.exitFrame = () => resolve(performance.now() - entered);
      runtime.triggerRedraw();
    });
  while (!state.humanoid) await new Promise(requestAnimationFrame);
  do await drawn();
  while (runtime.canvas.doc.downloadCount);
  await drawn();
  const shown_ms = performance.now();

  const { humanoid, hello } = state;
  const times_ms = [];
  for (let frame = 0; frame < frames; frame++) {
    const rotations = Float32Array.from(
      hello.skeleton.names.flatMap((_, joint) => {
        const half_rad = 0.05 * Math.sin(frame / 5 + joint);
        return [0.6 * Math.sin(half_rad), 0, 0.8 * Math.sin(half_rad), Math.cos(half_rad)];
      }),
    );
    const expressions = Float32Array.from(hello.face.expressions, (_, index) => 0.3 + 0.2 * Math.sin(frame / 3 + index));
    const before = humanoid.character.bones.slice();
    const began = performance.now();
    update({ pose: { translation_m: [0, 0, frame / 1000], rotations, expressions } });
    await Promise.resolve(); // The page applies it in a microtask.
    humanoid.tick(Date.now() / 1000);
    const applied = performance.now();
    if (humanoid.character.bones.every((cell, index) => cell === before[index])) throw new Error("The bones did not move.");
    times_ms.push([applied - began, await drawn()]);
  }
  return { shown_ms, times_ms, driven: humanoid.displacers.filter(({ _vf }) => _vf.weight).length };
}
