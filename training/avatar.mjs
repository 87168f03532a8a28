// node avatar.mjs IN.glb OUT.json [IN.glb OUT.json]...: a VALID avatar's body as plain, simplified arrays at rest.
// It needs @gltf-transform/core, @gltf-transform/extensions and meshoptimizer in the current folder's node_modules.
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { pathToFileURL } from "node:url";

const TRIANGLES = 6000;

const load = (name) => import(pathToFileURL(createRequire(`${process.cwd()}/`).resolve(name)));
const { NodeIO } = await load("@gltf-transform/core");
const { ALL_EXTENSIONS } = await load("@gltf-transform/extensions");
const { MeshoptDecoder, MeshoptSimplifier } = await load("meshoptimizer");
await Promise.all([MeshoptDecoder.ready, MeshoptSimplifier.ready]);
const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({ "meshopt.decoder": MeshoptDecoder });
const size = (node) => node.getMesh().listPrimitives()[0].getIndices().getCount();

for (let at = 2; at < process.argv.length; at += 2) {
  const skinned = (await io.read(process.argv[at])).getRoot().listNodes().filter((node) => node.getSkin());
  const body = skinned.sort((a, b) => size(b) - size(a))[0];
  const [mesh, skin] = [body.getMesh().listPrimitives()[0], body.getSkin()];
  const all = (accessor) => Array.from({ length: accessor.getCount() }, (_, row) => accessor.getElement(row, []));
  const places = Float32Array.from(all(mesh.getAttribute("POSITION")).flat());
  const [corners] = MeshoptSimplifier.simplify(Uint32Array.from(mesh.getIndices().getArray()), places, 3, 3 * TRIANGLES, 0.01);
  const used = new Map([...new Set(corners)].map((point, number) => [point, number]));
  const rows = (name) => [...used.keys()].map((point) => mesh.getAttribute(name).getElement(point, []));
  const [points, normals, uv, joints, weights] = ["POSITION", "NORMAL", "TEXCOORD_0", "JOINTS_0", "WEIGHTS_0"].map(rows);
  const bones = skin.listJoints().map((joint) => ({ name: joint.getName(), parent: joint.getParentNode()?.getName(), world: joint.getWorldMatrix() }));
  const texture = Buffer.from(mesh.getMaterial().getBaseColorTexture().getImage()).toString("base64");
  const triangles = [...corners].map((point) => used.get(point));
  writeFileSync(process.argv[at + 1], JSON.stringify({ points, normals, uv, joints, weights, triangles, bones, binds: all(skin.getInverseBindMatrices()), texture }));
}
