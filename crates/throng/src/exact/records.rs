//! What an island's step reports: each contact's impulse, status and strain, and each body's motion.

use throng_exec::greater;

use super::{Input, Output, contacts::ActiveContact, stepper::Stepper};
use crate::{
    math::{self, vector64::to_f32},
    solver::{Load, SolverKernels, StrainGauge},
    state::{Contact, ContactStatus, Strain},
};

impl<const N: usize, D: SolverKernels<N>> Stepper<N, D> {
    /// Adds the impulses of a solve to the records of the pairs and the joints.
    pub fn record_impulses(&mut self) {
        self.joints.record_impulses();
        let origin = to_f32(self.bodies.origin());
        for contact in &self.contacts {
            let impulse: f64 = self.system.problem.rows[contact.points()].iter().map(|row| row.impulse).sum();
            let record = &mut self.pairs.records[contact.pair];
            let touches = impulse > 0.0 || contact.separation() <= 0.0;
            record.status =
                record.status.max(if touches { ContactStatus::Touching } else { ContactStatus::Speculative });
            if impulse > record.greatest_impulse {
                let Contact { normal, part, point, .. } = self.pairs.contacts[contact.pair];
                record.greatest_impulse = impulse;
                (record.contact.normal, record.contact.part) = (normal, part);
                record.contact.point = math::add(point, origin);
            }
            if record.total_impulse == 0.0 || impulse > 0.0 {
                let earlier = if record.total_impulse > 0.0 { record.contact.approach_speed } else { 0.0 };
                record.contact.approach_speed = greater(contact.approach_speed as f32, earlier);
            }
            record.total_impulse += impulse;
        }
    }

    /// An island whose motion has overflowed gives no results, and so is left to the integrator.
    pub fn write_results(&self, input: &Input<'_, N, D>, output: &mut Output<N, D>) {
        output.iterations += self.system.iterations;
        let first = output.bodies.len();
        output.bodies.extend((0..self.bodies.dynamic_count()).map(|body| self.bodies.moved(body)));
        if !output.bodies[first..].iter().all(|body| body.is_finite()) {
            return output.bodies.truncate(first);
        }

        self.joints.write_results(input.state, &self.bodies, input.dt.into(), &mut output.joints);
        if self.may_be_torn {
            output.open_joints.extend(self.joints.rows());
        }
        let gauge = StrainGauge::new(input.state);
        let mut active_contacts = self.contacts.iter().peekable();
        for (pair, record) in self.pairs.records.iter().enumerate() {
            let active = active_contacts.next_if(|active| active.pair == pair);
            let mut contact = Contact { impulses: self.pairs.contacts[pair].impulses, ..record.contact };
            if !record.has_been_near && contact.status <= ContactStatus::Separated {
                continue;
            }
            if contact.status != ContactStatus::Interpenetrating {
                contact.status = ContactStatus::Speculative;
            }
            let (separation, size) = active.map_or((f32::INFINITY, f32::INFINITY), |active| {
                (active.separation() as f32, active.constraint.size())
            });
            contact.finish_step(
                record.total_impulse as f32,
                separation,
                &input.state.tolerances.for_size(size),
            );
            let strain = active.filter(|_| contact.touches()).map(|active| {
                gauge.strain(&active.constraint, &contact, self.load_of(input, &gauge, active, &contact))
            });
            // The other solvers close joints without regard to contacts, so a blocked island must stay here.
            let strain = if self.is_blocked && active.is_some() { Some(Strain::Crushed) } else { strain };
            contact.history.set_strain(strain.unwrap_or(Strain::None));
            output.contacts.push(contact);
        }
    }

    /// What the wide solver would make of a contact in the next step. No blow is left for that to deal with.
    fn load_of(
        &self,
        input: &Input<'_, N, D>,
        gauge: &StrainGauge,
        active: &ActiveContact,
        contact: &Contact<N, D>,
    ) -> Load {
        let problem = &self.system.problem;
        let inverse_masses = active
            .bodies
            .map(|body| problem.mobilities.get(body).map_or(0.0, |mobility| mobility.inverse_mass() as f32));
        let points = problem.rows[active.points()].iter().enumerate();
        let speed = points
            .map(|(point, row)| active.stored_impulse(&contact.impulses, point) / row.mass)
            .fold(0.0, greater);
        let sag = gauge.sag((speed / input.substep()) as f32, inverse_masses.contains(&0.0));
        Load { overlap: greater(sag, -active.separation() as f32), added_impulse: 0.0, inverse_masses }
    }
}
