//! I⁻¹g among the few parameters that one cluster touches, at a cost that does not grow with
//! the others. With U and S as in [`Factor`], for the largest term's levels j:
//!
//! ```text
//! y = S⁻¹ (g − Σ_j U_j g_j)      x_j = g_j / D_j − U_j · y
//! ```

use super::dense;
use super::design::Design;
use super::factor::Factor;
use super::vectors::add_scaled;

/// A set of parameters, with room to solve among them. It is meant to be used again and again.
pub struct Patch<'a> {
    design: &'a Design,
    factor: &'a Factor,
    /// The parameters that the cells have.
    pub params: Vec<usize>,
    is_listed: Vec<bool>,
    /// Places in S: those of the parameters, and those that border on them.
    places: Vec<usize>,
    is_placed: Vec<bool>,
    right_side: Vec<f64>,
    solution: Vec<f64>,
}

impl<'a> Patch<'a> {
    pub fn new(design: &'a Design, factor: &'a Factor) -> Self {
        Self {
            design,
            factor,
            params: Vec::new(),
            is_listed: vec![false; design.params],
            places: Vec::new(),
            is_placed: vec![false; design.dense()],
            right_side: vec![0.0; design.dense()],
            solution: vec![0.0; design.dense()],
        }
    }

    /// Makes it the set of these cells' parameters.
    pub fn cover(&mut self, cells: impl Iterator<Item = usize>) {
        let design = self.design;
        for param in self.params.drain(..) {
            self.is_listed[param] = false;
        }
        for place in self.places.drain(..) {
            self.is_placed[place] = false;
        }
        for cell in cells {
            design.entries(cell, |param, _| self.list(param));
        }
        if let Some(tie) = design.tie {
            self.list(tie);
        }
    }

    #[inline]
    fn list(&mut self, param: usize) {
        if std::mem::replace(&mut self.is_listed[param], true) {
            return;
        }
        self.params.push(param);
        let design = self.design;
        match param.checked_sub(design.block) {
            Some(place) => self.place(place),
            None if self.is_full() => {}
            None => {
                for &place in design.border.get(param) {
                    self.place(place as usize);
                }
            }
        }
    }

    fn place(&mut self, place: usize) {
        if !std::mem::replace(&mut self.is_placed[place], true) {
            self.places.push(place);
        }
    }

    fn is_full(&self) -> bool {
        self.places.len() == self.is_placed.len()
    }

    /// Reads `g` and writes `x` only at [`Self::params`].
    pub fn solve(&mut self, g: &[f64], x: &mut [f64]) {
        let Self { design, factor, .. } = *self;
        for &place in &self.places {
            self.right_side[place] = 0.0;
        }
        for &param in &self.params {
            if let Some(place) = param.checked_sub(design.block) {
                self.right_side[place] += g[param];
                continue;
            }
            let (at, ratios) = factor.ratios_of(design, param);
            for (&place, u) in at.iter().zip(ratios) {
                self.right_side[place as usize] -= u * g[param];
            }
        }
        let inverse = factor.dense_inverse();
        if self.is_full() {
            self.solution.fill(0.0);
            for (place, &value) in self.right_side.iter().enumerate() {
                add_scaled(&mut self.solution, value, dense::column(inverse, place));
            }
        } else {
            for &place in &self.places {
                let column = dense::column(inverse, place);
                self.solution[place] =
                    self.places.iter().map(|&other| column[other] * self.right_side[other]).sum();
            }
        }
        for &param in &self.params {
            x[param] = match param.checked_sub(design.block) {
                Some(place) => self.solution[place],
                None => {
                    let (at, ratios) = factor.ratios_of(design, param);
                    let shared: f64 =
                        at.iter().zip(ratios).map(|(&i, u)| u * self.solution[i as usize]).sum();
                    g[param] * factor.inverse_diagonal[param] - shared
                }
            };
        }
    }
}
