//! A sum of outer products Σ v vᵀ of sparse vectors, such as one for each cluster.

use super::parallel::sum_in_parts;
use super::vectors::{Sparse, add_scaled, sparse_dot};

/// Up to this many parameters, many vectors are summed into one matrix.
const SUMMED_PARAMS: usize = 1_000;

#[derive(Clone, Debug)]
pub enum OuterSum {
    Listed(Vec<Sparse>),
    /// A symmetric matrix, column by column.
    Summed(Vec<f64>),
}

impl OuterSum {
    pub fn new(vectors: Vec<Sparse>, params: usize) -> Self {
        if params > SUMMED_PARAMS || vectors.len() <= 2 * params {
            return Self::Listed(vectors);
        }
        let work = vectors.iter().map(|vector| vector.len().pow(2)).sum();
        let mut sum = sum_in_parts(vectors.len(), work, params * params, |part, half| {
            // Each pair of entries goes in once, on either side of the diagonal.
            for vector in &vectors[part] {
                for (k, &(i, a)) in vector.iter().enumerate() {
                    let column = &mut half[i * params..][..params];
                    column[i] += a * a / 2.0;
                    for &(j, b) in &vector[..k] {
                        column[j] += a * b;
                    }
                }
            }
        });
        for i in 0..params {
            for j in 0..=i {
                let entry = sum[i * params + j] + sum[j * params + i];
                sum[i * params + j] = entry;
                sum[j * params + i] = entry;
            }
        }
        Self::Summed(sum)
    }

    /// The vectors, if there are so few that one solve for each beats one for each parameter.
    pub fn few(&self, params: usize) -> Option<&[Sparse]> {
        match self {
            Self::Listed(vectors) if vectors.len() <= 2 * params => Some(vectors),
            _ => None,
        }
    }

    pub fn times(&self, z: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; z.len()];
        match self {
            Self::Listed(vectors) => {
                for vector in vectors {
                    let along = sparse_dot(vector, z);
                    for &(j, value) in vector {
                        product[j] += along * value;
                    }
                }
            }
            Self::Summed(matrix) => {
                for (column, &z) in matrix.chunks(z.len()).zip(z) {
                    add_scaled(&mut product, z, column);
                }
            }
        }
        product
    }
}
