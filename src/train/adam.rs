//! Gradient descent in which each weight's steps are scaled by its own recent slopes (Adam: Kingma and Ba, 2015).

const MOMENTUM: f32 = 0.9;
const MEMORY: f32 = 0.998;

pub struct Adam {
    /// The running means of each slope and of its square.
    means: Vec<f32>,
    squares: Vec<f32>,
    /// How much of those means is still the zero that they began as.
    unfilled: (f32, f32),
}

impl Adam {
    pub fn new(weights: usize) -> Adam {
        Adam { means: vec![0.0; weights], squares: vec![0.0; weights], unfilled: (1.0, 1.0) }
    }

    /// Moves each weight by about `rate` at most, shrinks it by `decay` times that, and clears its slope.
    #[inline(always)]
    pub fn step(&mut self, weights: &mut [f32], slopes: &mut [f32], rate: f32, decay: f32) {
        self.unfilled = (self.unfilled.0 * MOMENTUM, self.unfilled.1 * MEMORY);
        // Arithmetic on numbers that have faded to nearly nothing is very slow, so none is allowed to.
        self.unfilled = (self.unfilled.0.max(1e-20), self.unfilled.1.max(1e-20));
        let length = rate * (1.0 - self.unfilled.1).sqrt() / (1.0 - self.unfilled.0);
        let keep = 1.0 - rate * decay;
        for (((weight, slope), mean), square) in
            weights.iter_mut().zip(slopes).zip(&mut self.means).zip(&mut self.squares)
        {
            *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * *slope + 1e-20;
            *square = MEMORY * *square + (1.0 - MEMORY) * *slope * *slope + 1e-20;
            *weight = keep * *weight - length * *mean / (square.sqrt() + 1e-3);
            *slope = 0.0;
        }
    }
}
