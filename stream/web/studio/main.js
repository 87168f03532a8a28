/** Joins the studio's views, and shows its take on the stage that the live page also uses. */

import { bindShortcuts, find } from "../page/dom.js";
import { mountStage } from "../page/stage.js";
import * as stage from "../page/state.js";
import { mountDeleted } from "./deleted.js";
import { mountEdits, mountHistory } from "./edits.js";
import { mountExporting } from "./exporting.js";
import { mountFigure } from "./figure.js";
import { mountHandles } from "./handles.js";
import { mountImporting } from "./importing.js";
import { mountLibrary } from "./library.js";
import { mountLoops } from "./loops.js";
import { mountPeople } from "./people.js";
import { mountPosing } from "./posing.js";
import { mountShell } from "./shell.js";
import { followFolder, refresh } from "./showing.js";
import { complain, state, watch } from "./state.js";
import { mountTimeline } from "./timeline.js";
import { mountTransport } from "./transport.js";

function openAddressed() {
  const name = new URLSearchParams(location.hash.slice(1)).get("take");
  refresh((takes) => {
    const named = takes.find((take) => take.name === name);
    if (name && !named) complain(new Error(`There is no take named '${name}'. It may have been renamed or deleted.`));
    return name ? named : takes[0];
  });
}

openAddressed();
addEventListener("hashchange", openAddressed);
followFolder();

mountShell();
mountLibrary();
mountDeleted();
mountPeople();
mountTransport();
mountTimeline();
mountEdits();
mountLoops();
mountHistory();
mountPosing();
mountExporting();
mountImporting();
mountFigure();
bindShortcuts();

stage.update({ settings: { ...stage.state.settings, framing: "body", background: "studio" } });
stage.watch(["problem"], () => stage.state.problem && complain(new Error(stage.state.problem)));
watch(["model"], () => stage.update({ hello: state.model?.hello ?? null }));
watch(["take", "frame", "preview"], () => stage.update({ pose: state.preview ?? state.take?.clip.pose(state.frame) ?? null }));
await mountStage({ readFigure: async () => state.model?.x3d ?? "" });
const { runtime } = /** @type {X3DRoot} */ (find("#x3d", HTMLElement));
if (runtime) mountHandles(runtime);
