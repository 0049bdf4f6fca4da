//! Every question that takes more than a handle.

use std::fmt::Debug;

use throng::{BodyId, Error};

use super::{
    N, Rotation, Walk, World,
    engine::{Hit, QueryFilter, Shape, Stroke},
    ledger::assert_surface,
    makers::{self, REACH},
    rotation,
};

/// What a query fills a vector with.
fn filled<T>(query: impl FnOnce(&mut Vec<T>) -> Result<(), Error>) -> Result<Vec<T>, Error> {
    let mut found: Vec<T> = Vec::new();
    query(&mut found).map(|()| found)
}

impl Walk {
    pub fn query(&mut self) {
        let (filter, shape, turn): (QueryFilter, Shape, Rotation) =
            (self.filter(), makers::shape(&mut self.dice), rotation(&mut self.dice));
        let (at, way, size): ([f32; N], [f32; N], [f32; N]) =
            (self.dice.vector(2.0 * REACH), self.dice.vector(1.0), self.dice.numbers(0.0..REACH));
        let (range, count, mask): (f32, usize, u32) =
            (self.dice.number(0.0..20.0), self.dice.pick(&[0, 1, 3, usize::MAX]), self.dice.layers());
        let (choice, corner): (usize, [f32; N]) =
            (self.dice.below(11), std::array::from_fn(|i| at[i] + size[i]));
        let name =
            format_args!("query {choice} of {:?}", (at, way, corner, range, count, &shape, turn, filter));
        let hits: Option<Vec<Hit>> = match choice {
            0 => self.apply(name, |world| world.cast_ray(at, way, range, filter).map(Vec::from_iter)),
            1 => self.apply(name, |world| filled(|hits| world.cast_ray_all(at, way, range, filter, hits))),
            2 => self.apply(name, |world| {
                world.cast_shape(&shape, at, turn, way, range, filter).map(Vec::from_iter)
            }),
            3 => self.apply(name, |world| filled(|hits| world.nearest(at, count, range, filter, hits))),
            4 => return self.list(name, |world, found| world.overlap_point(at, filter, found)),
            5 => return self.list(name, |world, found| world.overlap_box(at, corner, filter, found)),
            6 => return self.list(name, |world, found| world.overlap_shape(&shape, at, turn, filter, found)),
            7 => return self.list(name, |world, found| world.particles_in_box(at, corner, mask, found)),
            8 => return self.list(name, |world, found| world.particles_in_radius(at, range, mask, found)),
            9 => return self.read_many(),
            _ => return self.draw(),
        };
        let hits: Vec<Hit> = hits.unwrap_or_default();
        assert!(hits.is_sorted_by_key(|hit| hit.distance), "{hits:?}");
        for hit in hits {
            assert!((0.0..=range).contains(&hit.distance) && hit.distance.is_finite(), "{hit:?}");
            assert!(self.world.contains_collider(hit.target.collider), "{hit:?}");
            assert_surface(hit.point, hit.normal, &hit);
        }
    }

    fn filter(&mut self) -> QueryFilter<'static> {
        let filter: QueryFilter = QueryFilter::new().mask(self.dice.layers()).triggers(self.dice.flag());
        match self.dice.below(6) {
            0 => filter.solids(false),
            1 => filter.from_inside(false),
            2 => self.several(Self::body).into_iter().fold(filter, QueryFilter::excluding),
            _ => filter,
        }
    }

    fn list<T: Debug + PartialEq>(
        &mut self,
        name: std::fmt::Arguments<'_>,
        query: impl Fn(&World, &mut Vec<T>) -> Result<(), Error>,
    ) {
        let found: Vec<T> = self.apply(name, |world| filled(|found| query(world, found))).unwrap_or_default();
        assert!(found.windows(2).all(|two| two[0] != two[1]), "{found:?}");
    }

    fn read_many(&mut self) {
        fn compare<T: Clone + Debug + Default + PartialEq>(
            (world, bodies): (&World, &[BodyId]),
            many: impl Fn(&World, &[BodyId], &mut [T]) -> Result<(), Error>,
            one: fn(&World, BodyId) -> Result<T, Error>,
        ) {
            let mut values: Vec<T> = vec![T::default(); bodies.len() + 1];
            assert!(matches!(many(world, bodies, &mut values), Err(Error::LengthMismatch { .. })));
            values.pop();
            let expected: Option<Vec<T>> = bodies.iter().map(|&body| one(world, body).ok()).collect();
            let untouched = values.clone();
            assert_eq!(many(world, bodies, &mut values).is_ok(), expected.is_some());
            assert_eq!(values, expected.unwrap_or(untouched));
        }

        let bodies: Vec<BodyId> = self.several(Self::body);
        let input: (&World, &[BodyId]) = (&self.world, &bodies);
        compare(input, World::read_positions, World::position);
        compare(input, World::read_rotations, World::rotation);
        compare(input, World::read_velocities, World::velocity);
        compare(input, World::read_angular_velocities, World::angular_velocity);
    }

    fn draw(&mut self) {
        crate::trail::note(format_args!("drawing"));
        // Figures differ between dimensions, and only a NaN is unequal to itself.
        let check = |stroke: Stroke| assert!([stroke.figure].contains(&stroke.figure), "{stroke:?}");
        self.world.draw_colliders(check);
        self.world.draw_bounds(check);
        self.world.draw_contacts(check);
        self.world.for_each_cell(|cell| assert_eq!(cell.bounds.validate(), Ok(())));
    }
}
