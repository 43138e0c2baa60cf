//! Adam (Kingma and Ba, 2015) with decoupled weight decay (AdamW): gradient descent in which each weight's steps are
//! scaled by its own recent gradients.

const BETA1: f32 = 0.9;
const BETA2: f32 = 0.998;

pub struct Adam {
    /// The running means of each gradient and of its square.
    first_moments: Vec<f32>,
    second_moments: Vec<f32>,
    /// The powers of the two betas, for bias correction: how much of those means is still the zero that they began as.
    beta_powers: (f32, f32),
}

impl Adam {
    pub fn new(weights: usize) -> Adam {
        Adam { first_moments: vec![0.0; weights], second_moments: vec![0.0; weights], beta_powers: (1.0, 1.0) }
    }

    /// Moves each weight by about `rate` at most, shrinks it by `decay` times that, and clears its gradient.
    #[inline(always)]
    pub fn step(&mut self, weights: &mut [f32], gradients: &mut [f32], rate: f32, decay: f32) {
        self.beta_powers = (self.beta_powers.0 * BETA1, self.beta_powers.1 * BETA2);
        // Arithmetic on subnormal numbers is very slow, so none is allowed to fade so far.
        self.beta_powers = (self.beta_powers.0.max(1e-20), self.beta_powers.1.max(1e-20));
        let step_size = rate * (1.0 - self.beta_powers.1).sqrt() / (1.0 - self.beta_powers.0);
        let keep = 1.0 - rate * decay;
        for (((weight, gradient), mean), square) in
            weights.iter_mut().zip(gradients).zip(&mut self.first_moments).zip(&mut self.second_moments)
        {
            *mean = BETA1 * *mean + (1.0 - BETA1) * *gradient + 1e-20;
            *square = BETA2 * *square + (1.0 - BETA2) * *gradient * *gradient + 1e-20;
            *weight = keep * *weight - step_size * *mean / (square.sqrt() + 1e-3);
            *gradient = 0.0;
        }
    }
}
