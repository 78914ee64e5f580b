//! The distribution of an estimate's error over its standard error.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reference {
    Normal,
    /// Student's t, with so many degrees of freedom.
    Student(f64),
}

impl Reference {
    pub fn df(self) -> Option<f64> {
        match self {
            Self::Normal => None,
            Self::Student(df) => Some(df),
        }
    }

    fn student(self) -> Option<StudentsT> {
        StudentsT::new(0.0, 1.0, self.df()?).ok()
    }

    /// The half-width, in standard errors, of a central interval.
    pub fn critical(self, confidence: f64) -> f64 {
        let tail = (1.0 - confidence) / 2.0;
        match self.student() {
            Some(t) => -t.inverse_cdf(tail),
            None => -Normal::standard().inverse_cdf(tail),
        }
    }

    /// The chance of a value further from zero than `z`, on either side.
    pub fn p_value(self, z: f64) -> f64 {
        match self.student() {
            Some(t) => 2.0 * t.cdf(-z.abs()),
            None => 2.0 * Normal::standard().cdf(-z.abs()),
        }
    }
}
