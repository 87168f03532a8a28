import csv

import pytest
from lxml import etree

from formats.x3d.check import check_figure
from formats.x3d.figure import read_figure
from formats.x3d.mannequin import mannequin_node
from formats.x3d.skeleton_view import show_skeleton
from formats.x3d.writing import write_figure
from humanoid.mannequin import PHYSIQUES, skeleton_of
from humanoid.sites import SITES

SOUND = """<X3D><Scene>
<HAnimHumanoid name="bob" version="2.0">
<HAnimJoint DEF="b_humanoid_root" name="humanoid_root" center="0 .92 0" skinCoordIndex="0 1" skinCoordWeight="1 .5">
<HAnimDisplacer name="belly" coordIndex="2" displacements="0 0 1"/>
<HAnimJoint DEF="b_l_hip" name="l_hip" center=".09 .92 0" skinCoordIndex="1 2" skinCoordWeight=".5 1">
<HAnimSegment DEF="b_l_thigh" name="l_thigh">
<HAnimSite DEF="b_l_knee_crease_pt" name="l_knee_crease_pt"/></HAnimSegment>
<HAnimJoint DEF="b_l_knee" name="l_knee" center=".09 .5 0" stiffness="0 1 1">
<HAnimJoint DEF="b_l_talocrural" name="l_talocrural" center=".09 .07 0"/></HAnimJoint></HAnimJoint>
<HAnimJoint DEF="b_r_hip" name="r_hip" center="-.09 .92 0">
<HAnimJoint DEF="b_r_knee" name="r_knee" center="-.09 .5 0"/></HAnimJoint></HAnimJoint>
<Coordinate DEF="points" containerField="skinCoord" point="0 0 0 1 0 0 0 1 0"/>
<Shape containerField="skin"><IndexedFaceSet coordIndex="0 1 2 -1"><Coordinate USE="points"/></IndexedFaceSet></Shape>
<HAnimMotion joints="l_hip r_hip" channels="1 Xrotation 2 Xrotation Zrotation" values="1 2 3, 4 5 6"/>
<HAnimJoint USE="b_humanoid_root"/><HAnimJoint USE="b_l_hip"/><HAnimJoint USE="b_l_knee"/>
<HAnimJoint USE="b_l_talocrural"/><HAnimJoint USE="b_r_hip"/><HAnimJoint USE="b_r_knee"/>
<HAnimSegment USE="b_l_thigh"/><HAnimSite USE="b_l_knee_crease_pt"/>
</HAnimHumanoid>
</Scene></X3D>"""
TWIN = '<HAnimHumanoid><HAnimJoint DEF="b_humanoid_root" name="humanoid_root"/></HAnimHumanoid></Scene>'

# What is replaced and by what; then the line, severity and kind of the finding, and words of its message or cure.
PLANTED = [
    ('name="l_knee"', 'name="l_nkee"', 8, "error", "joint-name", "Rename it l_knee."),
    ('name="l_knee"', 'name="L_Knee"', 8, "error", "joint-name", "Rename it l_knee."),
    ('name="r_knee"', 'name="l_knee"', 11, "error", "joint-name", "line 8"),
    (' name="r_knee"', "", 11, "error", "joint-name", "no name"),
    ('name="l_thigh"', 'name="l_thihg"', 6, "error", "segment-name", "Rename it l_thigh."),
    ('name="l_knee_crease_pt"', 'name="l_knee_craese_pt"', 7, "error", "site-name", "l_knee_crease_pt"),
    ('name="r_knee"', 'name="r_elbow"', 11, "error", "hierarchy", "into humanoid_root"),
    ('name="l_thigh"', 'name="l_calf"', 6, "error", "hierarchy", "belongs to l_knee"),
    ('<HAnimJoint USE="b_r_knee"/>', "", 2, "error", "joints-list", "r_knee"),
    ('<HAnimSite USE="b_l_knee_crease_pt"/>', "", 2, "warning", "sites-list", "l_knee_crease_pt"),
    ("</Scene>", TWIN, 19, "error", "def", "line 3"),
    ("</Scene>", TWIN, 19, "warning", "def", "prefix 'b_' too"),
    ("b_r_knee", "c_r_knee", 11, "warning", "def", "b_r_knee"),
    ('USE="points"', 'USE="pints"', 13, "error", "def", "pints"),
    ('skinCoordIndex="1 2"', 'skinCoordIndex="1 3"', 5, "error", "skin-index", "0 to 2"),
    ('skinCoordIndex="1 2"', 'skinCoordIndex="1 -2"', 5, "error", "skin-index", "-2"),
    ('"0 1 2 -1"', '"0 1 7 -1"', 13, "error", "skin-index", "7"),
    ('Weight=".5 1"', 'Weight=".5"', 5, "error", "skin-weight", "2 skin indices and 1"),
    ('Weight=".5 1"', 'Weight=".5 -1"', 5, "error", "skin-weight", "-1"),
    ('Weight=".5 1"', 'Weight=".2 1"', 5, "warning", "skin-weight", "0.7"),
    ('"0 1" skinCoordWeight="1 .5"', '"1" skinCoordWeight=".5"', 12, "warning", "skin-weight", "No joint"),
    ('coordIndex="2"', 'coordIndex="2 1"', 4, "error", "displacer", "2 indices and 1"),
    ("4 5 6", "4 5", 14, "error", "motion", "2 over"),
    ("2 Xrotation", "3 Xrotation", 14, "error", "motion", "counts 3"),
    ("Zrotation", "Wrotation", 14, "error", "motion", "Wrotation"),
    ('"l_hip r_hip"', '"l_hip"', 14, "error", "motion", "1 joints and 2"),
    ('"l_hip r_hip"', '"l_hip r_hpi"', 14, "error", "motion", "r_hpi"),
    ('name="bob"', 'name="bob" scale="100 100 100"', 2, "warning", "size", "by 0.01"),
    ('"-.09 .5 0"', '"-.09 .4 0"', 8, "warning", "asymmetry", "r_knee"),
    ('name="bob"', 'name="bob" loa="1"', 2, "warning", "loa", "sacroiliac"),
    ('"0 1 1"', '"0 2 1"', 8, "error", "limits", "0 to 1"),
    ('"-.09 .5 0"', '"-.09 .5"', 11, "error", "syntax", "center"),
    ("</Shape>", "", 18, "error", "syntax", "XML"),
]
ALLOWED = [
    ("l_talocrural", "l_ankle"),
    ("r_knee", "tail"),
    ("r_knee", "r_hip_twist"),
    ("l_knee_crease_pt", "holster_pt"),
    ('"l_hip r_hip"', '"l_hip, IGNORED"'),
    ('"l_hip r_hip"', '"l_hip r_elbow"'),
    ('Weight=".5 1"', 'Weight=".2 1"'),
    ('"-.09 .5 0"', '"-.2 .3 0"'),
    ("b_", "Another_"),
]


def checked(tmp_path, text):
    (tmp_path / "bob.x3d").write_text(text)
    return check_figure(tmp_path / "bob.x3d")


def test_a_sound_figure_has_no_findings(tmp_path):
    assert checked(tmp_path, SOUND).findings == []


@pytest.mark.parametrize(("old", "new", "line", "severity", "kind", "words"), PLANTED)
def test_a_planted_fault_is_found_at_its_line_with_a_cure(tmp_path, old, new, line, severity, kind, words):
    findings = checked(tmp_path, SOUND.replace(old, new)).findings
    there = [found for found in findings if (found.line, found.severity, found.kind) == (line, severity, kind)]
    assert any(words in f"{found.message} {found.cure}" for found in there), findings


@pytest.mark.parametrize(("old", "new"), ALLOWED)
def test_what_the_standard_allows_is_no_error(tmp_path, old, new):
    assert old in SOUND
    assert checked(tmp_path, SOUND.replace(old, new)).count("error") == 0


def test_a_creature_may_have_any_names(tmp_path):
    creature = SOUND.replace('name="bob"', 'skeletalConfiguration="DOG"').replace("humanoid_root", "l_elbw")
    assert checked(tmp_path, creature).findings == []


def test_lines_are_right_far_into_a_file(tmp_path):
    text = SOUND.replace("<Scene>", "<Scene>" + "\n" * 70_000).replace("4 5 6", "4 5")
    assert [finding.line for finding in checked(tmp_path, text).findings] == [70_014]


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    """A file for each LOA, in turn of every physique, skinned and rigid."""
    paths = []
    for loa, physique in enumerate(PHYSIQUES.values()):
        for is_rigid in False, True:
            skeleton = skeleton_of(physique, loa, 1.6)
            humanoid = mannequin_node(skeleton, physique, is_rigid=is_rigid)
            if is_rigid == bool(loa % 2):
                show_skeleton(humanoid)
            paths.append((loa, tmp_path_factory.mktemp("figure") / "ours.x3d"))
            write_figure(humanoid, skeleton, paths[-1][1])
    return paths


def test_our_figures_have_no_findings_and_reach_their_loa(ours):
    for loa, path in ours:
        report = check_figure(path)
        assert report.findings == []
        assert [(one.loa, one.joints) for one in report.humanoids] == [(loa, (1, 18, 71, 94, 146)[loa])]
        assert read_figure(path).notes == ()


def test_our_figures_are_valid_x3d_4(shared, ours):
    schema = etree.XMLSchema(file=str(shared / "standard/schema/x3d-4.0.xsd"))
    for _, path in ours:
        assert schema.validate(etree.parse(path)), schema.error_log


def test_our_sites_are_the_standards(shared):
    with (shared / "standard/tables/sites.tsv").open() as table:
        theirs = {row["name"]: row["parent"] for row in csv.DictReader(table, delimiter="\t")}
    assert {name: site.segment for name, site in SITES.items()} == theirs


@pytest.mark.parametrize("name", ["HAnim2SpecificationLOA3Illustrated.x3d", "BoxManC.x3d", "nancy.wrl"])
def test_published_figures_that_keep_the_standard_have_no_errors(shared, name):
    assert check_figure(shared / "standard/avatars" / name).count("error") == 0
