//! The few facts about a contact's recent steps that decide how much effort its island gets.

/// A contact counts as *settled* once this many steps have passed since it began with an impact.
const STEPS_TO_SETTLE: u8 = 30;

/// How wrong soft contacts get a contact at the standard effort. `solver/strain.rs` decides that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strain {
    None = 0,
    /// The error would show in a tower or a chain.
    Strained = 0x20,
    /// The overlap would show anywhere.
    Crushed = 0x40,
    /// The same, between two faces.
    CrushedFlat = 0x60,
}

/// A flag, the [`Strain`], and below them the number of steps until the contact has settled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct History(pub u8);

impl History {
    const ASLEEP: u8 = 0x80;
    const STRAIN: u8 = 0x60;
    const COUNTDOWN: u8 = 0x1F;

    /// Whether the contact has been copied to a sleeping island. Events then come from that copy.
    #[inline(always)]
    pub fn is_asleep(self) -> bool {
        self.0 & Self::ASLEEP != 0
    }

    pub fn fall_asleep(&mut self) {
        self.0 |= Self::ASLEEP;
    }

    /// Whether the contact has any [`Strain`].
    #[inline(always)]
    pub fn is_strained(self) -> bool {
        self.0 & Self::STRAIN != 0
    }

    #[inline(always)]
    pub fn is_crushed(self) -> bool {
        self.0 & Strain::Crushed as u8 != 0
    }

    #[inline(always)]
    pub fn is_crushed_flat(self) -> bool {
        self.0 & Self::STRAIN == Strain::CrushedFlat as u8
    }

    /// Whether the contact has not lately begun with an impact. A structure is held up by settled contacts,
    /// whereas those in a shower or a tumbling heap come and go.
    #[inline(always)]
    pub fn is_settled(self) -> bool {
        self.0 & Self::COUNTDOWN == 0
    }

    /// The history with which the contact starts the next step.
    #[inline(always)]
    pub fn carried_over(self, touches: bool) -> Self {
        Self((self.0 & Self::STRAIN) * u8::from(touches) + (self.0 & Self::COUNTDOWN).saturating_sub(1))
    }

    #[inline(always)]
    pub fn note_impact(&mut self) {
        self.0 = self.0 & !Self::COUNTDOWN | STEPS_TO_SETTLE;
    }

    #[inline(always)]
    pub fn set_strain(&mut self, strain: Strain) {
        self.0 = self.0 & !Self::STRAIN | strain as u8;
    }
}
