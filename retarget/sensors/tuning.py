"""The numbers in which one sensor differs from another.

"Across" and "along" are relative to the ray from the sensor to a point. The values began as measurements and were
adjusted by search against motion with known truth; docs/solver.md says which.
"""

import math
from typing import NamedTuple


class Tuning(NamedTuple):
    """The defaults are a depth sensor's."""

    # Errors of a point. Jitter changes from frame to frame and is measured while running; bias does not average out.
    jitter_floor_m: float = 0.0007
    jitter_along_ratio: float = 1.8
    bias_across_m: float = 0.001
    bias_along_m: float = 0.001
    loose_bias_ratio: float = 0.8  # Scales the `loose_m` of markers that are not at a joint.
    guess_m: float = 0.25  # The error of a point with no confidence.
    stated_across: float = 0.0  # How much of the errors that it states for a point is bias.
    stated_along: float = 0.0
    stretch_jitter: float = 0.45  # The jitter that a bone shows by seeming to change its length by one metre.
    back_turned_s: float = 0.0  # How long it is corrected for taking someone's back for their front.

    # What one camera cannot know.
    distance_m: float = 1e-6  # How far all points may be off together, along their rays.
    distance_memory_s: float = 1.0  # How long such an error lasts.
    stance_memory_s: float = 1.0  # The same while a foot has stood for some time, and so holds the body in place.
    legless_s: float = math.inf  # With the legs out of view for this long, its distance only wanders.
    is_vetted: bool = False  # Whether its reader has already undone swapped sides, so that what comes is believed.
    vetted_depth: float = 1.0  # How much depth counts in telling a glitch,
    stuck_depth: float = 1.0  # and in telling a limb that is fitted the wrong way.
    usual_lengths: float = 0.0  # The weight of standard proportions, however long others have been seen.
    asymmetry_m: float = 0.02  # The jitter at which the two sides' bones count equally for each other.

    # Prediction. A point's expected acceleration is the sum of the first three terms.
    calm_m_s2: float = 0.7
    acceleration_per_speed: float = 5.3
    acceleration_per_surprise: float = 500.0
    surprise_floor: float = 1.1  # In units of jitter.
    surprise_memory_s: float = 0.03
    misfit_memory_s: float = 3.0  # A miss that lasts this long is no surprise.
    limb_agility: float = 0.6  # Of elbows and knees, relative to the trunk.
    end_agility: float = 2.4  # Of everything beyond them.
    along_agility: float = 1.3
    coasting_s: float = 0.12  # How long a velocity lasts.
    shared_motion: float = 0.7  # How much of the trunk's mean surprise moves every point's prediction.
    shared_floor: float = 0.0  # In somebody who is stated to be still, a surprise of this many jitters counts half.
    stated_velocity: float = 0.0  # How far a velocity that it states replaces the predicted one, in a frame.
    trust_across: float = 2.6  # Weights of the prediction, relative to a Kalman filter's for one point alone.
    trust_along: float = 2.3

    # Scales of the priors in `anatomy`.
    trunk_spread: float = 1.5
    limb_spread: float = 1.5
    trunk_pace: float = 0.7
    limb_pace: float = 1.0
    flesh_m: float = math.inf  # How firmly the arms are kept out of the body. Measured arms need no keeping.

    # A limb that turns further than this in a frame has been misread, and is shown getting there over several.
    snap_rad: float = math.inf

    # Planting feet live, and holding other parts.
    plant_m_s: float = 0.3  # A foot plants below this speed, plus the next times the jitter.
    plant_per_jitter: float = 22.0
    stated_contact: float = 0.0  # That speed is multiplied by the odds of a contact that it states, to this power.
    stance_lead: float = 0.0  # The same for how much likelier a foot is to stand than the other.
    lift_ratio: float = 3.5  # It lifts at this many times that speed,
    slack_m: float = 0.01  # or when it is seen this far from its anchor, plus the next times the jitter.
    slack_per_jitter: float = 3.0
    foot_memory_s: float = 0.06
    slack_memory_s: float = 0.032
    foot_along_weight: float = 1.0  # How much depth counts in those tests.
    settle_s: float = 0.07  # For this long a new anchor may still move, at the next speed.
    settle_m_s: float = 0.05
    anchor_m: float = 0.0004  # How firmly a planted ball is held.
    rest_share: float = 0.5  # Of the first speed, for a raised foot and for other parts.
    rest_anchor_m: float = 0.001
    hand_reach_m: float = 0.05  # A hand counts as on the floor up to this height,
    hand_sink_m_s: float = 0.0  # and while it rests it is brought down at this speed.

    # Levels.
    drifts: bool = False  # Whether its heights wander, so that the floor and flights have to correct them.
    step_m: float = 0.07  # The lowest step that it can tell from the floor while the other foot stands,
    leap_m: float = 0.08  # the same after a flight,
    bed_m: float = 0.0  # and the same under someone who sits or lies.
    sunken_m: float = 0.04  # A knee or trunk that is seen this far under the floor shows a lower one.
    drift_s: float = math.inf  # The time in which a body that stays far under the floor is raised.
    flight_s: float = math.inf  # Whoever hovers for longer is brought down.
    floor_lasts_s: float = math.inf  # How long the floor's height is trusted with nobody in view.

    # A camera that moves. Rates are per second.
    stated_pace: float = 0.4  # The performer's velocity is this share of the one that it states,
    stride_pace: float = 0.72  # plus this share of the one that the standing foot gives. Both are too low.
    follow_rate: float = 4.0  # How quickly its velocity follows them while it travels.
    footing_rate: float = 4.0  # How quickly planted feet correct its place while it travels,
    pan_rate: float = 0.5  # and while it only turns.
    carried_floor_s: float = 0.4  # In place of `floor_memory_s`.

    # The floor and the vertical.
    is_stage_known: bool = False  # Whether the points come level and on the floor, leaving nothing to learn.
    level_rad: float = 0.0  # The least tilt that balance alone can show.
    floor_m: float = 0.035  # How firmly a planted ball is drawn to the floor,
    heel_m: float = 0.02  # and its heel.
    solid_m: float = 0.001  # How firmly the floor holds a sole up.
    padding_m: float = 0.01  # How firmly it holds up the rest of the body.
    floor_play_m: float = 0.007  # Planted feet may be this far under the floor before it moves,
    hover_ratio: float = 4.0  # and this many times as far above it.
    floor_memory_s: float = 1.0
    balance_rad: float = 0.05  # How far from upright a standing body seems, on average.
    sway_s: float = 0.1  # Calm standing that counts as one independent look at it.
    straight_cosine: float = 0.97  # Between legs and trunk, for that to count when the sensor states no up.
    agree_rad: float = 0.03  # How much steeper than balance the footprints may be.
    unsure_slope: float = 0.2  # How wrong the tilt may be at first, when telling steps from the floor.
    balance_worth: float = 1.0  # Of a look at a standing body, relative to an up that the sensor states surely.
    footprint_m: float = 0.025  # How far from one plane its footprints seem.

    # The whole-take solver. A path's expected acceleration² is the first squared, plus the second times its own.
    whole_floor_memory_s: float = 10.0  # In place of `floor_memory_s`.
    whole_floor_known_s: float = 10.0  # What the floor's mean height counts for at the start.
    smooth_m_s2: float = 2.1
    smooth_per_acceleration: float = 1.3
    smooth_window_s: float = 0.08  # Over which its own is measured.
    smooth_along_ratio: float = 0.8
    smooth_end_ratio: float = 1.05  # Of limbs, relative to the trunk.
    coupling: float = 0.7  # How closely paths and fits hold each other, relative to the evidence.
    ball_coupling: float = 15.0
    angle_window_s: float = 0.09  # Angles are drawn to their own mean over this time,
    angle_share: float = 0.8  # this firmly relative to the live solver's prior,
    last_angle_share: float = 0.3  # and this firmly in the last fit.
    still_m_s: float = 0.07  # A foot is planted below this speed, plus the next times the jitter.
    still_per_jitter: float = 12.0
    still_along_weight: float = 0.6
    still_rest_share: float = 0.6  # Of that speed, for other parts.
    creep_m_s: float = 0.01  # The speed that is left to a planted ball.


# For points that are equally sure in all directions.
ALL_AROUND = Tuning(jitter_along_ratio=1.0, along_agility=1.0, smooth_along_ratio=1.0, still_along_weight=1.0)
