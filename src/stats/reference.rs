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
        let z = -Normal::standard().inverse_cdf(tail);
        match self.student() {
            // Fisher's expansion is exact to eight digits here, where statrs' inverse may not end.
            Some(t) if t.freedom() > 1e5 => z + (z.powi(3) + z) / (4.0 * t.freedom()),
            Some(t) => -t.inverse_cdf(tail),
            None => z,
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
