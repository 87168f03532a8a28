// Runs in hanim-live's page, for apply_pose.py. Poses go in where the connection would put them.
async (frames) => {
  const { state, update } = await import("/page/state.js");
  while (!state.humanoid) await new Promise(requestAnimationFrame);
  const { humanoid, hello } = state;
  const { runtime } = document.querySelector("x3d");
  const displacers = [...document.querySelectorAll("HAnimDisplacer")].slice(0, 4);
  const skin = document.querySelector("HAnimHumanoid IndexedTriangleSet")._x3domNode._mesh;
  const times_ms = [];
  for (let frame = 0; frame < frames; frame++) {
    const rotations = Float32Array.from(
      hello.skeleton.names.flatMap((_, joint) => {
        const half_rad = 0.05 * Math.sin(frame / 5 + joint);
        return [0.6 * Math.sin(half_rad), 0, 0.8 * Math.sin(half_rad), Math.cos(half_rad)];
      }),
    );
    const before = skin._positions[0][0];
    const began = performance.now();
    update({ pose: { translation_m: [0, 0, frame / 1000], rotations } });
    await Promise.resolve(); // The page applies it in a microtask.
    const posed = performance.now();
    for (const displacer of displacers) displacer.setFieldValue("weight", (frame % 10) / 10);
    humanoid.tick(frame / 30);
    const skinned = performance.now();
    if (skin._positions[0][0] === before) throw new Error("The skin did not move.");
    const drawing_ms = await new Promise((resolve) => {
      let entered;
      runtime.enterFrame = () => (entered = performance.now());
      runtime.exitFrame = () => resolve(performance.now() - entered);
    });
    times_ms.push([posed - began, skinned - posed, drawing_ms]);
  }
  return { times_ms, points: skin._positions[0].length / 3 };
}
