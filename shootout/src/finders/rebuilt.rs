//! The rivals whose trees are rebuilt in every frame: broccoli and rstar.

use broccoli::{Tree, axgeom::Rect};
use rstar::{
    RTree,
    primitives::{GeomWithData, Rectangle},
};
use throng_lab::Finder;
use throng_pairs::Aabb;

#[derive(Default)]
pub struct Broccoli {
    /// The items stay in the last frame's order, which speeds up broccoli's partitioning.
    items: Vec<(Rect<f32>, u32)>,
    pairs: Vec<[u32; 2]>,
}

impl Finder<2> for Broccoli {
    fn find(&mut self, boxes: &[Aabb<2>]) -> &[[u32; 2]] {
        let known = self.items.len() as u32;
        self.items
            .extend((known..boxes.len() as u32).map(|index| (broccoli::rect(0.0, 0.0, 0.0, 0.0), index)));
        for (rect, index) in &mut self.items {
            let Aabb { min, max } = boxes[*index as usize];
            *rect = broccoli::rect(min[0], max[0], min[1], max[1]);
        }
        self.pairs.clear();
        Tree::new(&mut self.items)
            .find_colliding_pairs(|a, b| self.pairs.push([*a.unpack_inner(), *b.unpack_inner()]));
        &self.pairs
    }
}

#[derive(Default)]
pub struct RStar(Vec<[u32; 2]>);

impl<const N: usize> Finder<N> for RStar {
    fn find(&mut self, boxes: &[Aabb<N>]) -> &[[u32; 2]] {
        let items = (0..)
            .zip(boxes)
            .map(|(index, aabb)| GeomWithData::new(Rectangle::from_corners(aabb.min, aabb.max), index));
        let tree: RTree<GeomWithData<Rectangle<[f32; N]>, u32>> = RTree::bulk_load(items.collect());
        self.0.clear();
        self.0.extend(
            tree.intersection_candidates_with_other_tree(&tree)
                .map(|(a, b)| [a.data, b.data])
                .filter(|[a, b]| a < b),
        );
        &self.0
    }
}
