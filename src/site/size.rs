//! Arithmetic on the two quantities that hosts limit: the number of files and their total length.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Sub, SubAssign};

/// The size of a set of files, or a budget for one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub file_count: u64,
    pub byte_count: u64,
}

impl Size {
    pub fn of_file(byte_count: u64) -> Self {
        Self { file_count: 1, byte_count }
    }

    /// Returns true if neither count exceeds that of `budget`.
    pub fn fits_within(self, budget: Self) -> bool {
        self.file_count <= budget.file_count && self.byte_count <= budget.byte_count
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            file_count: self.file_count + other.file_count,
            byte_count: self.byte_count + other.byte_count,
        }
    }
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Each count saturates at zero.
impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            file_count: self.file_count.saturating_sub(other.file_count),
            byte_count: self.byte_count.saturating_sub(other.byte_count),
        }
    }
}

impl SubAssign for Size {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Div<u64> for Size {
    type Output = Self;

    fn div(self, divisor: u64) -> Self {
        Self { file_count: self.file_count / divisor, byte_count: self.byte_count / divisor }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Self::add)
    }
}
