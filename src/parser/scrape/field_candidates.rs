//! The highest-ranked element for each field in a subtree.

use super::selectors::Field;

/// The rank of a link with descriptive text. Higher ranks are for links such as "Read more" and permalinks.
pub const DESCRIPTIVE_LINK_RANK: u8 = 2;

/// The lowest rank of a title that is a heading or has a class such as `title`.
pub const EXPLICIT_TITLE_RANK: u8 = 80;

#[derive(Clone, Copy, Default)]
struct Candidate {
    /// Zero means that there is no candidate.
    rank: u8,
    index: u32,
}

impl Candidate {
    fn get_index(self) -> Option<usize> {
        if self.rank > 0 { Some(self.index as usize) } else { None }
    }

    /// Keeps the candidate with the higher rank, or the earlier one if the ranks are equal.
    fn keep_better(&mut self, other: Self) {
        if other.rank > self.rank || (other.rank == self.rank && other.index < self.index) {
            *self = other;
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct FieldCandidates {
    by_field: [Candidate; Field::COUNT],
    permalink: Candidate,
}

impl FieldCandidates {
    /// Considers the element at `index` for `field`. A `rank` of zero has no effect.
    pub fn add_candidate(&mut self, field: Field, index: usize, rank: u8) {
        self.by_field[field as usize].keep_better(Candidate { rank, index: index as u32 });
    }

    pub fn add_permalink(&mut self, index: usize) {
        self.permalink.keep_better(Candidate { rank: 1, index: index as u32 });
    }

    pub fn clear_field(&mut self, field: Field) {
        self.by_field[field as usize] = Candidate::default();
    }

    pub fn merge_from(&mut self, other: &Self) {
        for (candidate, other_candidate) in self.by_field.iter_mut().zip(other.by_field) {
            candidate.keep_better(other_candidate);
        }
        self.permalink.keep_better(other.permalink);
    }

    pub fn get_best(&self, field: Field) -> Option<usize> {
        self.by_field[field as usize].get_index()
    }

    /// Returns the rank of the best candidate for `field`, or zero if there is none.
    pub fn get_rank(&self, field: Field) -> u8 {
        self.by_field[field as usize].rank
    }

    /// Returns the first link that is marked as a permalink.
    pub fn get_permalink(&self) -> Option<usize> {
        self.permalink.get_index()
    }

    /// Returns true if the best link is a permalink, a "Read more" link or an image, all of which lead to the post.
    pub fn has_post_link(&self) -> bool {
        self.get_rank(Field::Link) > DESCRIPTIVE_LINK_RANK
    }

    pub fn has_explicit_title(&self) -> bool {
        self.get_rank(Field::Title) >= EXPLICIT_TITLE_RANK
    }
}
