"""What rigs, sensors and tables call the points of a body: in lower case, without a side or punctuation."""

# Likelier words come first. A word with a * counts only in a rig, where its place in the limb shows what it means:
# in a table it could be another joint, or a marker anywhere along the bone.
_MIDLINE = {
    "pelvis": "pelvis spinebase hipcenter hipcentre centerhip hips hip midhip root waist",
    "spine": "spine spinemid midspine spinenavel spinenaval torso",
    "chest": "chest spinechest",
    "shoulder_center": "shouldercenter spineshoulder shouldercentre centershoulder shoulderspine",
    "head": "head skull*",
    **{point: point for point in ("neck", "nose")},
}
_PAIRED = {
    "clavicle": "clavicle collar",
    # A rig that names bones has this at the shoulder joint, and its "shoulder" at the collar.
    "arm": "upperarm uparm* arm humerus* shldr* armupper* shoulder*",
    "elbow": "elbow forearm lowerarm lowarm* radius* armlower*",
    "wrist": "wrist hand*",
    "hand": "fingerbase* hand",
    "hand_tip": "handtip fingertip",
    "hip": "upleg upperleg thigh femur* legupper* hip leg*",
    "knee": "knee shin calf tibia* lowerleg lowleg* leglower* leg",
    "ankle": "ankle foot*",
    "toe": "toebase toe toes ball* forefoot* foot* footindex bigtoe",
    **{point: point for point in ("shoulder", "thumb", "foot", "eye", "ear")},
}

MIDLINE_POINTS, PAIRED_POINTS = (
    {word: point for point, words in table.items() for word in words.split() if "*" not in word}
    for table in (_MIDLINE, _PAIRED)
)


def rig_words(point: str) -> list[str]:
    return (_MIDLINE | _PAIRED)[point].replace("*", "").split()
