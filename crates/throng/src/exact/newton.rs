//! One Newton step: the velocities at which the rows' linear models balance the bodies' inertia.
//!
//! With `Ĵ = J S` for the bodies' [`Mobility`](super::twist::Mobility) `S`, the change `Δy` of the unknowns
//! solves:
//!
//! ```text
//! (1 + Ĵᵀ W Ĵ) Δy = Ĵᵀ model - y
//! ```
//!
//! Every iterate is the result of equal and opposite impulses, so a solve that is cut short still conserves
//! momentum.

use super::{
    cholesky::Cholesky,
    row::{Jacobian, Law, Row},
    system::Problem,
    twist::{self, Twist},
};

#[derive(Default)]
pub(super) struct Newton<const N: usize> {
    hessian: Cholesky<N>,
    /// The links between dynamic bodies that `hessian` is laid out for.
    links: Vec<[usize; 2]>,
    /// Each row's weight and mix as `hessian` was factorised. Empty if it is not a factor of these rows.
    factorised: Vec<[f64; 2]>,
    /// For each dynamic body, `y`, what that was before the last step, and `Δy`.
    unknowns: Vec<Twist>,
    previous: Vec<Twist>,
    changes: Vec<Twist>,
    /// For every body, first `Jᵀ model`, and then `S Δy`.
    twists: Vec<Twist>,
}

impl<const N: usize> Newton<N> {
    /// Prepares for a new problem.
    pub fn analyse(&mut self, problem: &Problem) {
        let count = problem.mobilities.len();
        let links =
            problem.constraints.iter().map(|constraint| constraint.bodies).filter(|&[a, b]| a.max(b) < count);
        if count != self.unknowns.len() || !links.clone().eq(self.links.iter().copied()) {
            self.links.clear();
            self.links.extend(links.clone());
            self.hessian.analyse(count, links);
            self.unknowns.resize(count, Twist::default());
            self.changes.resize(count, Twist::default());
        }
        self.factorised.clear();
        self.factorised.reserve(problem.rows.capacity());
    }

    /// Goes back to the free velocities of `body_count` bodies, the fixed ones included.
    pub fn restart(&mut self, body_count: usize) {
        self.unknowns.fill(Twist::default());
        self.twists.resize(body_count, Twist::default());
    }

    /// Takes the step, and updates the rows' velocities and impulses.
    pub fn step(&mut self, problem: &mut Problem) {
        let weights = problem.rows.iter().map(|row| [row.weight, row.mix]);
        if !weights.clone().eq(self.factorised.iter().copied()) {
            self.factorised.clear();
            self.factorised.extend(weights);
            self.factorise(problem);
        }

        self.twists.fill(Twist::default());
        for constraint in &problem.constraints {
            let mut momenta = [Twist::default(); 2];
            let rows =
                problem.rows[constraint.rows.clone()].iter().zip(&problem.jacobians[constraint.rows.clone()]);
            for (row, Jacobian([a, b])) in rows.filter(|(row, _)| row.model != 0.0) {
                twist::accumulate::<N>(&mut momenta[0], a, row.model);
                twist::accumulate::<N>(&mut momenta[1], b, row.model);
            }
            for (&body, momentum) in constraint.bodies.iter().zip(&momenta) {
                twist::accumulate::<N>(&mut self.twists[body], momentum, 1.0);
            }
        }
        for (body, mobility) in problem.mobilities.iter().enumerate() {
            self.changes[body] = mobility.transposed_times::<N>(&self.twists[body]);
            twist::accumulate::<N>(&mut self.changes[body], &self.unknowns[body], -1.0);
        }
        self.hessian.solve(&mut self.changes);
        self.previous.clone_from(&self.unknowns);

        self.twists.fill(Twist::default());
        for (body, mobility) in problem.mobilities.iter().enumerate() {
            self.twists[body] = mobility.times::<N>(&self.changes[body]);
            twist::accumulate::<N>(&mut self.unknowns[body], &self.changes[body], 1.0);
        }
        for constraint in &problem.constraints {
            let changes = constraint.bodies.map(|body| &self.twists[body]);
            let rows = &mut problem.rows[constraint.rows.clone()];
            update_rows::<N>(rows, &problem.jacobians[constraint.rows.clone()], changes);
        }
    }

    /// Undoes the last step, but not in the rows.
    pub fn take_back_step(&mut self) {
        self.unknowns.copy_from_slice(&self.previous);
    }

    /// `|y|²`, which is twice the kinetic energy of the change in the velocities.
    pub fn energy(&self) -> f64 {
        self.unknowns.iter().map(|y| twist::dot::<N>(y, y)).sum()
    }

    /// Adds `S y` to the velocities.
    pub fn apply(&self, problem: &Problem, velocities: &mut [Twist]) {
        for ((velocity, mobility), y) in velocities.iter_mut().zip(&problem.mobilities).zip(&self.unknowns) {
            twist::accumulate::<N>(velocity, &mobility.times::<N>(y), 1.0);
        }
    }

    fn factorise(&mut self, problem: &Problem) {
        self.hessian.reset();
        for constraint in &problem.constraints {
            let mobilities = constraint.bodies.map(|body| problem.mobility(body));
            let terms =
                constraint.rows.clone().filter(|&index| problem.rows[index].weight > 0.0).map(|index| {
                    let Row { weight, mix, .. } = problem.rows[index];
                    let Jacobian(mut parts) = problem.jacobians[index];
                    for side in 0..2 {
                        if mix != 0.0 {
                            twist::accumulate::<N>(
                                &mut parts[side],
                                &problem.jacobians[index + 1].0[side],
                                mix,
                            );
                        }
                        parts[side] = mobilities[side].transposed_times::<N>(&parts[side]);
                    }
                    (parts, weight)
                });
            self.hessian.add(constraint.bodies, terms);
        }
        self.hessian.factorise();
    }
}

/// Moves one constraint's rows along their models, for these `changes` of its bodies' velocities.
#[inline(always)]
fn update_rows<const N: usize>(rows: &mut [Row], jacobians: &[Jacobian], changes: [&Twist; 2]) {
    // A row that is mixed into the one before it also bears its share of that one's term.
    let mut share = 0.0;
    for (index, row) in rows.iter_mut().enumerate().filter(|(_, row)| row.law != Law::Off) {
        let change = jacobians[index].times::<N>(changes);
        let mixed = if row.mix != 0.0 { row.mix * jacobians[index + 1].times::<N>(changes) } else { 0.0 };
        let resistance = row.weight * (change + mixed);
        row.impulse = row.model - resistance - share;
        row.velocity += change;
        share = resistance * row.mix;
    }
}
