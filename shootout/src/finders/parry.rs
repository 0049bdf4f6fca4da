//! Parry's BVH, which is Rapier's broad phase.

/// The padding that Rapier gives a box. Parry tracks changes only for padded boxes.
const MARGIN: f32 = 0.04;

macro_rules! parry {
    ($module:ident, $rapier:ident, $n:literal) => {
        pub mod $module {
            use throng_lab::Finder;
            use throng_pairs::Aabb;
            use $rapier::parry::{
                bounding_volume,
                partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace},
            };

            use super::MARGIN;
            use crate::finders::KeptPairs;

            #[derive(Default)]
            struct Tree {
                bvh: Bvh,
                workspace: BvhWorkspace,
                boxes: Vec<Aabb<$n>>,
                /// The leaves that changed in the last frame, and in this one.
                changed: [Vec<u32>; 2],
            }

            impl Tree {
                /// Brings the tree up to date. As in Rapier, if few leaves changed, it is only partly
                /// refitted and is not optimised.
                fn update(&mut self, boxes: &[Aabb<$n>], margin: f32) {
                    let convert =
                        |aabb: &Aabb<$n>| bounding_volume::Aabb::new(aabb.min.into(), aabb.max.into());
                    self.changed.swap(0, 1);
                    self.changed[1].clear();
                    if self.boxes.is_empty() {
                        self.bvh =
                            Bvh::from_iter(BvhBuildStrategy::Binned, boxes.iter().map(convert).enumerate());
                        self.boxes = boxes.to_vec();
                        self.changed[1].extend(0..boxes.len() as u32);
                    }
                    for (index, (old, new)) in
                        (0..).zip(self.boxes.iter_mut().zip(boxes)).filter(|(_, (old, new))| *old != *new)
                    {
                        *old = *new;
                        if self.bvh.insert_or_update_partially(convert(new), index, margin)
                            != BvhLeafUpdateStatus::Unchanged
                        {
                            self.changed[1].push(index);
                        }
                    }
                    if 16 * (self.changed[0].len() + self.changed[1].len()) < boxes.len() {
                        self.bvh.refit_partial(&self.changed[0], &self.changed[1]);
                    } else {
                        self.bvh.optimize_incremental(&mut self.workspace);
                        self.bvh.refit(&mut self.workspace);
                    }
                }
            }

            /// Walks the whole tree against itself in every frame.
            #[derive(Default)]
            pub struct Full(Tree, Vec<[u32; 2]>);

            impl Finder<$n> for Full {
                fn find(&mut self, boxes: &[Aabb<$n>]) -> &[[u32; 2]] {
                    let Self(tree, pairs) = self;
                    tree.update(boxes, 0.0);
                    pairs.clear();
                    tree.bvh.traverse_bvtt_single_tree::<false>(&mut tree.workspace, &mut |a, b| {
                        pairs.push([a, b])
                    });
                    pairs
                }
            }

            /// Keeps its pairs, and walks only the parts that have changed.
            #[derive(Default)]
            pub struct Incremental(Tree, KeptPairs);

            impl Finder<$n> for Incremental {
                fn find(&mut self, boxes: &[Aabb<$n>]) -> &[[u32; 2]] {
                    let Self(tree, kept) = self;
                    tree.update(boxes, MARGIN);
                    kept.moved.clear();
                    kept.moved.resize(boxes.len(), false);
                    tree.changed[1].iter().for_each(|&index| kept.moved[index as usize] = true);
                    kept.forget_moved();
                    let mut found = |a: u32, b: u32| {
                        if kept.moved[a as usize] | kept.moved[b as usize] {
                            kept.padded.push([a, b]);
                        }
                    };
                    if tree.changed[1].len() == boxes.len() {
                        tree.bvh.traverse_bvtt_single_tree::<false>(&mut tree.workspace, &mut found);
                    } else {
                        tree.bvh.traverse_bvtt_single_tree::<true>(&mut tree.workspace, &mut found);
                    }
                    kept.exact(boxes)
                }
            }
        }
    };
}

parry!(d2, rapier2d, 2);
parry!(d3, rapier3d, 3);
