//! Interpolating the transforms between the last two steps, and putting them back before the next.

use bevy_ecs::{prelude::*, system::SystemChangeTick};
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;

use super::{Progress, Tracked, tracked::Pose};
use crate::changes::{AlsoDisabled, TickRange};

type Nodes<'w, 's> = Query<'w, 's, (&'static mut Tracked, &'static mut Transform), AlsoDisabled>;

pub fn settle(mut progress: ResMut<Progress>, nodes: Nodes, tick: SystemChangeTick) {
    let is_shown = progress.alpha == 1.0;
    for_each_moving(nodes, TickRange { since: progress.settled, now: tick.this_run() }, |tracked| {
        tracked.previous = tracked.current;
        (!is_shown).then_some(tracked.current)
    });
    (progress.settled, progress.alpha) = (tick.this_run(), 1.0);
}

pub fn ease(mut progress: ResMut<Progress>, nodes: Nodes, tick: SystemChangeTick, time: Res<Time<Fixed>>) {
    let alpha = time.overstep_fraction().clamp(0.0, 1.0);
    if std::mem::replace(&mut progress.alpha, alpha) != alpha {
        let ticks = TickRange { since: progress.settled, now: tick.this_run() };
        for_each_moving(nodes, ticks, |tracked| Some(tracked.blend(alpha)));
    }
}

/// Gives each entity that has moved within the `ticks` the pose that `show` returns, if any.
#[inline(always)]
fn for_each_moving(mut nodes: Nodes, ticks: TickRange, show: impl Fn(&mut Tracked) -> Option<Pose>) {
    let show = |tracked: &mut Tracked| if tracked.previous == tracked.current { None } else { show(tracked) };
    let Ok(tables) = nodes.contiguous_iter_mut() else {
        // As in `TickRange::for_each_changed`, there are no columns.
        for (mut tracked, mut transform) in &mut nodes {
            show(tracked.bypass_change_detection()).inspect(|pose| pose.write_to(&mut transform));
        }
        return;
    };
    for (tracked, transforms) in tables {
        let (tracked, tracked_ticks) = ContiguousMut::bypass_change_detection_split(tracked);
        let (transforms, mut transform_ticks) = ContiguousMut::bypass_change_detection_split(transforms);
        let transform_ticks = transform_ticks.changed_mut();
        ticks.for_each_row(tracked_ticks.changed(), |row| {
            if let Some(pose) = show(&mut tracked[row]) {
                pose.write_to(&mut transforms[row]);
                transform_ticks[row] = ticks.now;
            }
        });
    }
}
