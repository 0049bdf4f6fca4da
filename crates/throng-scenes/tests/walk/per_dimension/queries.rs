//! Spatial queries, bulk reads and debug drawing.

use std::fmt::Debug;

use throng::{BodyId, Error};

use super::{
    N, Walk, World,
    builders::{self, EXTENT},
    engine::{Hit, QueryFilter, Slide, Stroke},
    rotation,
    tracker::assert_surface,
};

/// Runs a query that fills a vector, and returns the vector.
fn collect_results<T>(query: impl FnOnce(&mut Vec<T>) -> Result<(), Error>) -> Result<Vec<T>, Error> {
    let mut found = Vec::new();
    query(&mut found).map(|()| found)
}

impl Walk {
    pub fn query(&mut self) {
        let filter = self.filter();
        let shape = builders::shape(&mut self.random);
        let orientation = rotation(&mut self.random);
        let origin = self.random.vector(2.0 * EXTENT);
        let direction = self.random.vector(1.0);
        let size: [f32; N] = self.random.numbers(0.0..EXTENT);
        let range = self.random.number(0.0..20.0);
        let count = self.random.pick(&[0, 1, 3, usize::MAX]);
        let mask = self.random.layers();
        let choice = self.random.below(17);
        let skin = self.random.number(0.0..0.1);
        let corner: [f32; N] = std::array::from_fn(|i| origin[i] + size[i]);
        let name = format_args!(
            "query {choice} of {:?}",
            (origin, direction, corner, range, skin, count, &shape, orientation, filter)
        );
        let hits: Option<Vec<Hit>> = match choice {
            0 => {
                self.apply(name, |world| world.cast_ray(origin, direction, range, filter).map(Vec::from_iter))
            }
            1 => self.apply(name, |world| {
                collect_results(|hits| world.cast_ray_all(origin, direction, range, filter, hits))
            }),
            2 => self.apply(name, |world| {
                world.cast_shape(&shape, origin, orientation, direction, range, filter).map(Vec::from_iter)
            }),
            3 => self.apply(name, |world| {
                collect_results(|hits| world.nearest(origin, count, range, filter, hits))
            }),
            4 => {
                return self
                    .check_list_query(name, |world, found| world.overlap_point(origin, filter, found));
            }
            5 => {
                return self
                    .check_list_query(name, |world, found| world.overlap_box(origin, corner, filter, found));
            }
            6 => {
                return self.check_list_query(name, |world, found| {
                    world.overlap_shape(&shape, origin, orientation, filter, found)
                });
            }
            7 => {
                return self.check_list_query(name, |world, found| {
                    world.particles_in_box(origin, corner, mask, found)
                });
            }
            8 => {
                return self.check_list_query(name, |world, found| {
                    world.particles_in_radius(origin, range, mask, found)
                });
            }
            9 => return self.read_many(),
            10 => self.apply(name, |world| {
                world
                    .cast_shape_with_skin(&shape, origin, orientation, direction, range, skin, filter)
                    .map(Vec::from_iter)
            }),
            11 => {
                let slide = Slide::by(direction).skin(skin);
                let slid = self
                    .apply(name, |world| world.move_and_slide(&shape, origin, orientation, &slide, filter));
                let hits = slid.iter().flat_map(|slid| [slid.ground, slid.wall, slid.ceiling]).flatten();
                return hits.for_each(|hit| assert_surface(hit.point, hit.normal, &hit));
            }
            12 => {
                return self.check_list_query(name, |world, found| {
                    world.penetrations(&shape, origin, orientation, filter, found)
                });
            }
            13 => {
                let body = self.body();
                return self.check_list_query(format_args!("contacts_of({body:?})"), |world, found| {
                    world.contacts_of(body, found)
                });
            }
            14 | 15 => {
                let hits = self.apply(name, |world| {
                    let things = world.things();
                    let mut hits =
                        collect_results(|hits| things.nearest(origin, count, range, filter, hits))?;
                    hits.extend(collect_results(|hits| {
                        things.cast_ray_all(origin, direction, range, filter, hits)
                    })?);
                    hits.extend(things.cast_shape(&shape, origin, orientation, direction, range, filter)?);
                    Ok(hits)
                });
                return hits
                    .into_iter()
                    .flatten()
                    .for_each(|hit| assert_surface(hit.point, hit.normal, &hit));
            }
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
        let filter = QueryFilter::new().mask(self.random.layers()).triggers(self.random.flag());
        match self.random.below(6) {
            0 => filter.solids(false),
            1 => filter.from_inside(false),
            2 => self.several(Self::body).into_iter().fold(filter, QueryFilter::excluding),
            _ => filter,
        }
    }

    fn check_list_query<T: Debug + PartialEq>(
        &mut self,
        name: std::fmt::Arguments<'_>,
        query: impl Fn(&World, &mut Vec<T>) -> Result<(), Error>,
    ) {
        let found: Vec<T> =
            self.apply(name, |world| collect_results(|found| query(world, found))).unwrap_or_default();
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

        let bodies = self.several(Self::body);
        let input = (&self.world, &bodies[..]);
        compare(input, World::read_positions, World::position);
        compare(input, World::read_rotations, World::rotation);
        compare(input, World::read_velocities, World::velocity);
        compare(input, World::read_angular_velocities, World::angular_velocity);
    }

    fn draw(&mut self) {
        crate::progress::record_call(format_args!("drawing"));
        // This detects a NaN in a figure of either dimension, because only a NaN is unequal to itself.
        let check = |stroke: Stroke| assert!([stroke.figure].contains(&stroke.figure), "{stroke:?}");
        self.world.draw_colliders(check);
        self.world.draw_bounds(check);
        self.world.draw_contacts(check);
        self.world.draw_particles(check);
        self.world.for_each_cell(|cell| assert_eq!(cell.bounds.validate(), Ok(())));
    }
}
