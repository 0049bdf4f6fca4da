//! Ray casts, shape casts, overlaps and nearest points.

use pyo3::{prelude::*, types::PyDict};
use throng::{BodyId, Error, Part, Participant, Thing};

use super::{
    Body, Bulk, Collider, Engine, N, NO_ROTATION, Particle, Rotation, Shape, Vector, World,
    engine::{self, QueryFilter},
    handle::Ids,
};
use crate::{
    arrays::Input,
    errors::OrRaise,
    ids::Tagged,
    options::{Options, build},
    records::{Records, records},
    values::{Bits, make, part},
};

type Object<'py> = Bound<'py, PyAny>;

/// Which colliders a query sees.
pub struct Filter {
    plain: QueryFilter<'static>,
    excluded: Vec<BodyId>,
}

impl Filter {
    pub fn read(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        Options::read(keywords, |options| {
            let plain = build!(options, QueryFilter::new(); mask: Bits => |filter, bits| filter.mask(bits.0), solids: bool, triggers: bool, from_inside: bool, back_faces: bool);
            Ok(Self {
                plain,
                excluded: options.take::<Ids<Body>>("exclude")?.map_or(Vec::new(), |ids| ids.0),
            })
        })
    }

    pub fn get(&self) -> QueryFilter<'_> {
        if self.excluded.is_empty() { self.plain } else { self.plain.excluding_all(&self.excluded) }
    }
}

/// A hit on a collider or a particle, or a penetration.
struct Hit {
    thing: Thing,
    part: Option<Part<N>>,
    distance: f32,
    point: [f32; N],
    normal: [f32; N],
}

impl From<engine::Hit> for Hit {
    fn from(engine::Hit { target, part, distance, point, normal, .. }: engine::Hit) -> Self {
        Self { thing: Thing::Collider(target), part, distance, point, normal }
    }
}

impl From<engine::ThingHit> for Hit {
    fn from(engine::ThingHit { thing, part, distance, point, normal, .. }: engine::ThingHit) -> Self {
        Self { thing, part, distance, point, normal }
    }
}

impl From<engine::Penetration> for Hit {
    fn from(engine::Penetration { target, part, depth, point, normal, .. }: engine::Penetration) -> Self {
        Self { thing: Thing::Collider(target), part, distance: -depth, point, normal }
    }
}

impl Hit {
    fn object<'py>(self, world: &Bound<'py, World>) -> PyResult<Object<'py>> {
        let (py, world) = (world.py(), world.as_unbound());
        let (collider, body, particle) = match self.thing {
            Thing::Collider(side) => {
                (Some(Collider::new(py, world, side.collider)), Some(Body::new(py, world, side.body)), None)
            }
            Thing::Particle { particle, .. } => (None, None, Some(Particle::new(py, world, particle))),
        };
        let [point, normal] = [self.point, self.normal].map(Vector::from);
        make(py, "Hit", (collider, body, particle, self.distance, point, normal, part(py, self.part)?))
    }
}

fn first<'py>(
    this: &Bound<'py, World>,
    filter: Option<&Bound<'_, PyDict>>,
    query: impl FnOnce(&Engine, QueryFilter<'_>) -> Result<Option<Hit>, Error>,
) -> PyResult<Option<Object<'py>>> {
    let filter = Filter::read(filter)?;
    this.get().0.first(this.py(), |world| query(world, filter.get()))?.map(|hit| hit.object(this)).transpose()
}

fn all<'py, H: Into<Hit>>(
    this: &Bound<'py, World>,
    filter: Option<&Bound<'_, PyDict>>,
    query: impl FnOnce(&Engine, QueryFilter<'_>, &mut Vec<H>) -> Result<(), Error>,
) -> PyResult<Vec<Object<'py>>> {
    let (filter, mut hits) = (Filter::read(filter)?, Vec::new());
    this.get().0.first(this.py(), |world| query(world, filter.get(), &mut hits))?;
    hits.into_iter().map(|hit| hit.into().object(this)).collect()
}

fn colliders(
    this: &Bound<'_, World>,
    filter: Option<&Bound<'_, PyDict>>,
    query: impl FnOnce(&Engine, QueryFilter<'_>, &mut Vec<Participant>) -> Result<(), Error>,
) -> PyResult<Vec<Collider>> {
    let (filter, mut found) = (Filter::read(filter)?, Vec::new());
    this.get().0.first(this.py(), |world| query(world, filter.get(), &mut found))?;
    Ok(found.into_iter().map(|side| Collider::new(this.py(), this.as_unbound(), side.collider)).collect())
}

#[pymethods]
impl World {
    /// The first Hit along a ray, or None. The direction need not have unit length.
    ///
    /// Every query sees the solids of all layers, unless its filter says otherwise: `mask` (the layers to
    /// see), `exclude` (bodies to skip), `triggers=True`, `solids=False`, `from_inside=False` (skip what a
    /// cast starts in) and `back_faces=False`. With `particles=True` it sees those too.
    #[pyo3(
        signature = (origin, direction, max_distance=f32::INFINITY, *, particles=false, **filter),
        text_signature = "($self, origin, direction, max_distance=1e999, *, particles=False, **filter)"
    )]
    fn cast_ray<'py>(
        this: &Bound<'py, Self>,
        origin: Vector,
        direction: Vector,
        max_distance: f32,
        particles: bool,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Option<Object<'py>>> {
        first(this, filter, |world, filter| match particles {
            true => Ok(world.things().cast_ray(origin, direction, max_distance, filter)?.map(Into::into)),
            false => Ok(world.cast_ray(origin, direction, max_distance, filter)?.map(Into::into)),
        })
    }

    /// Every Hit along a ray, the nearest first.
    #[pyo3(
        signature = (origin, direction, max_distance=f32::INFINITY, *, particles=false, **filter),
        text_signature = "($self, origin, direction, max_distance=1e999, *, particles=False, **filter)"
    )]
    fn cast_ray_all<'py>(
        this: &Bound<'py, Self>,
        origin: Vector,
        direction: Vector,
        max_distance: f32,
        particles: bool,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<Object<'py>>> {
        match particles {
            true => all(this, filter, |world, filter, hits| {
                world.things().cast_ray_all(origin, direction, max_distance, filter, hits)
            }),
            false => all(this, filter, |world, filter, hits| {
                world.cast_ray_all(origin, direction, max_distance, filter, hits)
            }),
        }
    }

    /// The first Hit of a shape that moves without turning, or None.
    ///
    /// With a `skin`, which may be zero, it stays that far from every collider, and passes along what it
    /// rests on.
    #[pyo3(
        signature = (shape, position, direction, max_distance=f32::INFINITY, *, rotation=None, skin=None, particles=false, **filter),
        text_signature = "($self, shape, position, direction, max_distance=1e999, *, rotation=None, skin=None, particles=False, **filter)"
    )]
    fn cast_shape<'py>(
        this: &Bound<'py, Self>,
        shape: Shape,
        position: Vector,
        direction: Vector,
        max_distance: f32,
        rotation: Option<Rotation>,
        skin: Option<f32>,
        particles: bool,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Option<Object<'py>>> {
        if skin.is_some() && particles {
            return Err(crate::errors::invalid("a cast with a skin sees no particles"));
        }
        let (shape, rotation) = (&shape.0, rotation.unwrap_or(NO_ROTATION));
        first(this, filter, |world, filter| {
            Ok(match skin {
                Some(skin) => world
                    .cast_shape_with_skin(shape, position, rotation, direction, max_distance, skin, filter)?
                    .map(Into::into),
                None if particles => world
                    .things()
                    .cast_shape(shape, position, rotation, direction, max_distance, filter)?
                    .map(Into::into),
                None => world
                    .cast_shape(shape, position, rotation, direction, max_distance, filter)?
                    .map(Into::into),
            })
        })
    }

    /// A Hit for each of the `count` nearest colliders, the nearest first. One that contains the point is at
    /// zero.
    #[pyo3(
        signature = (point, count=1, max_distance=f32::INFINITY, *, particles=false, **filter),
        text_signature = "($self, point, count=1, max_distance=1e999, *, particles=False, **filter)"
    )]
    fn nearest<'py>(
        this: &Bound<'py, Self>,
        point: Vector,
        #[pyo3(from_py_with = crate::options::count)] count: usize,
        max_distance: f32,
        particles: bool,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<Object<'py>>> {
        match particles {
            true => all(this, filter, |world, filter, hits| {
                world.things().nearest(point, count, max_distance, filter, hits)
            }),
            false => all(this, filter, |world, filter, hits| {
                world.nearest(point, count, max_distance, filter, hits)
            }),
        }
    }

    /// A Hit for each collider that a shape is in, the deepest first. Its distance is negative, and its
    /// normal leads out.
    #[pyo3(signature = (shape, position, *, rotation=None, **filter))]
    fn penetrations<'py>(
        this: &Bound<'py, Self>,
        shape: Shape,
        position: Vector,
        rotation: Option<Rotation>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<Object<'py>>> {
        all(this, filter, |world, filter, found| {
            world.penetrations(&shape.0, position, rotation.unwrap_or(NO_ROTATION), filter, found)
        })
    }

    /// The colliders that contain a point.
    #[pyo3(signature = (point, **filter))]
    fn overlap_point(
        this: &Bound<'_, Self>,
        point: Vector,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<Collider>> {
        colliders(this, filter, |world, filter, found| world.overlap_point(point, filter, found))
    }

    /// The colliders that reach into the axis-aligned box with these corners.
    #[pyo3(signature = (least, greatest, **filter))]
    fn overlap_box(
        this: &Bound<'_, Self>,
        least: Vector,
        greatest: Vector,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<Collider>> {
        colliders(this, filter, |world, filter, found| world.overlap_box(least, greatest, filter, found))
    }

    /// The colliders that overlap a shape.
    #[pyo3(signature = (shape, position, *, rotation=None, **filter))]
    fn overlap_shape(
        this: &Bound<'_, Self>,
        shape: Shape,
        position: Vector,
        rotation: Option<Rotation>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<Collider>> {
        colliders(this, filter, |world, filter, found| {
            world.overlap_shape(&shape.0, position, rotation.unwrap_or(NO_ROTATION), filter, found)
        })
    }

    /// Where a shape ends if it moves by a `translation` as a character does, and what it meets. Nothing
    /// changes.
    #[pyo3(signature = (shape, position, translation, *, rotation=None, up=None, max_slope=None, step_height=None, skin=None, **filter))]
    fn move_and_slide<'py>(
        this: &Bound<'py, Self>,
        shape: Shape,
        position: Vector,
        translation: Vector,
        rotation: Option<Rotation>,
        up: Option<Vector>,
        max_slope: Option<f32>,
        step_height: Option<f32>,
        skin: Option<f32>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        let mut slide = up.into_iter().fold(engine::Slide::by(translation), |slide, up| slide.up(Some(up.0)));
        slide = max_slope.into_iter().fold(slide, engine::Slide::max_slope);
        slide = step_height.into_iter().fold(slide, engine::Slide::step_height);
        slide = skin.into_iter().fold(slide, engine::Slide::skin);
        let (filter, rotation) = (Filter::read(filter)?, rotation.unwrap_or(NO_ROTATION));
        let slid = this.get().0.first(this.py(), |world| {
            world.move_and_slide(&shape.0, position, rotation, &slide, filter.get())
        })?;
        let hit = |hit: Option<engine::Hit>| hit.map(|hit| Hit::from(hit).object(this)).transpose();
        make(
            this.py(),
            "Slid",
            (Vector::from(slid.position), hit(slid.ground)?, hit(slid.wall)?, hit(slid.ceiling)?),
        )
    }
}

#[pymethods]
impl Bulk {
    /// Casts a ray along each row of `directions`, from one origin or from one for each. The filter is that
    /// of `cast_ray`.
    ///
    /// The result has a record for each ray, with the fields `hit`, `distance`, `point`, `normal`, `body`,
    /// `collider` and the body's `user_data`. A ray that hits nothing has its greatest
    /// distance, and zeros for the rest.
    #[pyo3(signature = (origins, directions, max_distances=None, **filter))]
    fn cast_rays(
        &self,
        py: Python<'_>,
        origins: &Object<'_>,
        directions: &Object<'_>,
        max_distances: Option<&Object<'_>>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Records> {
        let (origins, directions) =
            (Input::<f32>::new("origins", origins)?, Input::<f32>::new("directions", directions)?);
        let distances =
            max_distances.map(|distances| Input::<f32>::new("distances", distances)).transpose()?;
        let count_of = |input: &Input<f32>| input.shape.iter().rev().nth(1).copied();
        let counts = [&directions, &origins].into_iter().filter_map(count_of);
        let count = counts
            .chain(distances.as_ref().and_then(|distances| distances.shape.last().copied()))
            .reduce(|first, second| if first == 1 { second } else { first })
            .unwrap_or(usize::from(directions.shape != [0]));
        let shape = self.0.shape(count);
        let starts =
            origins.spread::<[f32; N]>(&shape)?.into_iter().zip(directions.spread::<[f32; N]>(&shape)?);
        let mut rays: Vec<_> =
            starts.map(|(origin, direction)| engine::Ray::new(origin, direction, f32::INFINITY)).collect();
        if let Some(distances) = distances {
            rays.iter_mut()
                .zip(distances.spread(&shape)?)
                .for_each(|(ray, distance)| ray.max_distance = distance);
        }
        let filter = Filter::read(filter)?;
        let (mut all, mut hits) = (Vec::new(), Vec::new());
        let cast = |number: usize, world: &mut Engine| {
            world.cast_rays(&rays[number * count..][..count], filter.get(), &mut hits)?;
            all.append(&mut hits);
            Ok(())
        };
        self.0.detached(py, |worlds, _| Ok(self.0.in_turn(worlds, cast)))?.or_raise()?;
        let records = records!(for (found, ray) in all.iter().zip(&rays) => {
            body: i64 = found.map_or(0, |found| found.target.body.to_id()),
            collider: i64 = found.map_or(0, |found| found.target.collider.to_id()),
            user_data: u64 = found.map_or(0, |found| found.target.body_data),
            distance: f32 = found.map_or(ray.max_distance, |found| found.distance),
            point: [f32; N] = found.map_or([0.0; N], |found| found.point),
            normal: [f32; N] = found.map_or([0.0; N], |found| found.normal),
            hit: bool = found.is_some(),
        });
        Ok(Records { shape: Some(shape), ..records })
    }
}
