//! The questions that the model answers.

use std::ops::{Index, IndexMut};

/// Asked of a whole sentence. `training/README.md` defines them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Todo,
    Done,
    Cancel,
    Move,
    Decision,
    Fact,
    // Whose to-do it is.
    Me,
    You,
    We,
    Named,
    // What kind of fact it is.
    User,
    Feedback,
    Project,
    Reference,
    // Asked of a pair: the later text says the same, or settles the same question differently.
    Same,
    Replaces,
}

impl Label {
    pub const COUNT: usize = Self::Replaces as usize + 1;
    pub const KINDS: [Self; 6] = [
        Self::Todo,
        Self::Done,
        Self::Cancel,
        Self::Move,
        Self::Decision,
        Self::Fact,
    ];
    pub const OWNERS: [Self; 4] = [Self::Me, Self::You, Self::We, Self::Named];
    pub const FACTS: [Self; 4] = [Self::User, Self::Feedback, Self::Project, Self::Reference];
}

/// Asked of each token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tag {
    Title,
    Person,
    /// The person who is to act.
    Actor,
}

impl Tag {
    pub const COUNT: usize = Self::Actor as usize + 1;
}

/// The log of the odds for each label: above zero, it is more likely than not.
#[derive(Clone, Copy, Debug)]
pub struct Scores(pub [f32; Label::COUNT]);

impl Scores {
    pub fn best<const N: usize>(&self, among: [Label; N]) -> Label {
        let higher = |best: Label, next: Label| if self[next] > self[best] { next } else { best };
        among.into_iter().fold(among[0], higher)
    }
}

impl Index<Label> for Scores {
    type Output = f32;

    fn index(&self, label: Label) -> &f32 {
        &self.0[label as usize]
    }
}

impl IndexMut<Label> for Scores {
    fn index_mut(&mut self, label: Label) -> &mut f32 {
        &mut self.0[label as usize]
    }
}

pub fn probability(score: f32) -> f32 {
    (1.0 + (-score).exp()).recip()
}
