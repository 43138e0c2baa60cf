//! Linear least squares (ridge regression) with a few hundred unknowns, by the normal equations.

pub struct LeastSquares {
    /// Row `i` holds the sums of term `i` times each term, and last times the target.
    rows: Vec<Vec<f64>>,
}

impl LeastSquares {
    pub fn new(unknowns: usize) -> Self {
        LeastSquares { rows: vec![vec![0.0; unknowns + 1]; unknowns] }
    }

    /// Adds a sample whose terms belong to the unknowns from `first` on. Its other terms are zero.
    pub fn add(&mut self, first: usize, terms: &[f32], target: f32) {
        let last = self.rows.len();
        for (row, &term) in self.rows[first..].iter_mut().zip(terms) {
            row[first..].iter_mut().zip(terms).for_each(|(sum, &other)| *sum += f64::from(term * other));
            row[last] += f64::from(term * target);
        }
    }

    /// The best weights. `ridge`, which must be positive, pulls towards zero those that the samples leave open.
    pub fn solve(mut self, ridge: f64) -> Vec<f32> {
        let count = self.rows.len();
        self.rows.iter_mut().enumerate().for_each(|(index, row)| row[index] += ridge);
        // The matrix is positive definite, so elimination needs no choice of pivots.
        for pivot in 0..count {
            let lead: Vec<f64> = self.rows[pivot].iter().map(|value| value / self.rows[pivot][pivot]).collect();
            for row in &mut self.rows {
                let factor = row[pivot];
                row.iter_mut().zip(&lead).for_each(|(value, lead)| *value -= factor * lead);
            }
            self.rows[pivot] = lead;
        }
        self.rows.iter().map(|row| row[count] as f32).collect()
    }
}
