//! Interpolating the transforms between the last two steps, and putting them back before the next.

use bevy_ecs::{prelude::*, system::SystemChangeTick};
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;

use super::{Progress, Tracked, tracked::Pose};
use crate::changes::{ALL_IN_TABLES, Column, TickRange};

type Nodes<'w, 's> = Query<'w, 's, (&'static mut Tracked, &'static mut Transform)>;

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
    for (tracked, transforms) in nodes.contiguous_iter_mut().expect(ALL_IN_TABLES) {
        let (Column { values: tracked, ticks: moves }, mut transforms) =
            (tracked.into(), Column::from(transforms));
        ticks.for_each_row(moves.changed(), |row| {
            if tracked[row].previous != tracked[row].current
                && let Some(pose) = show(&mut tracked[row])
            {
                pose.write_to(transforms.change(row));
            }
        });
    }
}
