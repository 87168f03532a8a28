import pytest
from PIL import Image

from capture.video.lens_tags import stated_field_of_view_deg
from hanim_live import observe
from tests.sensor_files import empty_room

KEY = "com.apple.quicktime.camera.focal_length.35mm_equivalent"


def tagged(path, value):
    return empty_room(path, "-movflags", "use_metadata_tags", "-metadata", "a=1", "-metadata", f"{KEY}={value}")


@pytest.mark.parametrize("name", ["a.mov", "a.mp4"])
def test_a_videos_focal_length_is_the_default_and_fov_overrules_it(tmp_path, name):
    video = tagged(tmp_path / name, 17.3)
    assert next(observe(video, end_s=0.1)).camera.focal_px == pytest.approx(80)  # 90° over 160 pixels.
    assert next(observe(video, end_s=0.1, field_of_view_deg=2 * 26.565)).camera.focal_px == pytest.approx(160, abs=0.1)


@pytest.mark.parametrize("value", ["0", "wide", "nan", "1e9"])
def test_a_useless_tag_states_nothing(tmp_path, value):
    assert stated_field_of_view_deg(tagged(tmp_path / "a.mov", value)) is None


def test_a_folder_of_pictures_has_the_focal_length_of_its_exif(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0xA405] = 18
    for number in range(5):
        Image.new("RGB", (60, 40)).save(tmp_path / f"{number}.jpg", exif=exif)
    assert stated_field_of_view_deg(tmp_path) == pytest.approx(90)
