"""How far bones turn between VMC out and VMC in: the demo take's poses, packed and read back."""

import numpy as np
from scipy.spatial.transform import Rotation

from capture.network.poser import Poser
from capture.network.vmc import Vmc
from hanim_live import Retargeter, observe
from hanim_live.sources.opening import DEMO_TAKE
from humanoid import vrm
from humanoid.pose import Pose
from stream.vmc import VmcEncoder

BONES = [joint for joint in vrm.BONES if joint not in vrm.EYES]


def world_turns(pose: Pose) -> Rotation:
    turns = pose.skeleton.place(np.zeros(3), pose.rotations)[1]
    return Rotation.from_quat(turns[[pose.skeleton.names.index(name) for name in BONES]])


def main() -> None:
    encoder, decoder, poser, errors_deg = VmcEncoder(), Vmc(), Poser(), []
    for pose in map(Retargeter().step, observe(DEMO_TAKE)):
        (back,) = [poser.pose(frame) for packet in encoder.packets(pose) for frame in decoder.read(packet)]
        errors_deg.append(np.degrees((world_turns(pose).inv() * world_turns(back)).magnitude()))
    print(f"{len(errors_deg)} poses of {len(BONES)} bones: at worst {np.max(errors_deg):.6f} degrees")


if __name__ == "__main__":
    main()
