"""What training shares with the product, and what it must keep out."""

import csv

import numpy as np
import pytest

from retarget.learned import network
from retarget.learned.features import FEATURE_COUNT
from training import corpus


def test_numpy_gives_what_pytorch_does_with_the_same_weights():
    torch = pytest.importorskip("torch", reason='needs PyTorch: pip install ".[training]"')
    from training.network import Network

    theirs, features = Network(), np.random.default_rng(0).normal(size=(12, FEATURE_COUNT)).astype(np.float32)
    theirs.load_state_dict({name: torch.from_numpy(array) for name, array in np.load(network.WEIGHTS).items()})
    first, memory = network.run(features[:5, None], None, np.zeros(5, bool))
    ours = np.vstack([first, network.run(features[5:, None], memory, np.zeros(7, bool))[0]])[:, 0]
    np.testing.assert_allclose(ours, theirs(torch.from_numpy(features)[None])[0].detach(), atol=2e-3)


def test_no_scored_take_or_avatar_is_offered_for_training(shared, monkeypatch, tmp_path):
    with (shared / "film/shots.tsv").open() as file:
        _, takes, _, avatars = zip(*csv.reader(file, delimiter="\t"), strict=True)
    paths = [f"mocap animations/{take.partition('_')[0]}/{take}.fbx" for take in (*takes, "01_02")]
    paths += [f"avatars/{name}.glb" for name in (*avatars, "White_F_1_Busi")]
    monkeypatch.setattr(corpus, "_paths", lambda *_: paths)
    assert {name for name, *_ in corpus.motion_files(tmp_path)} == {"01_02"}
    assert {name for name, *_ in corpus.avatar_files(tmp_path)} == {"White_F_1_Busi"}
