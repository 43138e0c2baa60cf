//! Sums of the ownership and the leads that the visits of a detailed search found, for Black.

use std::collections::HashMap;

use super::guide::Guide;
use crate::grid::Move;

pub struct OwnershipSums {
    all: Moments,
    /// By the first move.
    by_move: Option<HashMap<Move, Moments>>,
    /// By the first move: its visits, and their margins.
    leads: HashMap<Move, (u32, f64)>,
    /// One visit's ownership.
    latest: Vec<f32>,
}

/// For each point, the sum of some values and that of their squares.
#[derive(Default)]
struct Moments {
    count: u32,
    sums: Vec<[f32; 2]>,
}

impl Moments {
    /// More would be lost in the rounding of the sums.
    const MOST: u32 = 1 << 20;

    fn add(&mut self, values: &[f32]) {
        if self.count == Moments::MOST {
            self.count /= 2;
            self.sums.as_flattened_mut().iter_mut().for_each(|sum| *sum /= 2.0);
        }
        self.count += 1;
        self.sums.resize(values.len(), [0.0; 2]);
        self.sums.iter_mut().zip(values).for_each(|(sums, x)| *sums = [sums[0] + x, sums[1] + x * x]);
    }
}

impl OwnershipSums {
    pub fn new(area: usize, by_move: bool) -> OwnershipSums {
        let (all, leads) = Default::default();
        OwnershipSums { all, by_move: by_move.then(HashMap::new), leads, latest: vec![0.0; area] }
    }

    pub fn add(&mut self, first: Option<Move>, guide: &impl Guide) {
        self.latest.fill(0.0);
        let Some(lead) = guide.add_ownership(&mut self.latest) else { return };
        self.all.add(&self.latest);
        if let Some(first) = first {
            self.by_move.iter_mut().for_each(|by_move| by_move.entry(first).or_default().add(&self.latest));
            let (count, sum) = self.leads.entry(first).or_default();
            *count += 1;
            *sum += f64::from(lead);
        }
    }

    pub fn lead_after(&self, first: Move) -> Option<f32> {
        self.leads.get(&first).map(|&(count, sum)| (sum / f64::from(count)) as f32)
    }

    /// Each point's mean times `sign`, and its standard deviation: over all visits, or those after a first move. They
    /// are empty if none was added.
    pub fn ownership(&self, first: Option<Move>, sign: f32) -> (Vec<f32>, Vec<f32>) {
        let moments = first.map_or(Some(&self.all), |first| self.by_move.as_ref()?.get(&first));
        let Some(Moments { count, sums }) = moments else { return Default::default() };
        let means = sums.iter().map(|sums| sums.map(|sum| sum / *count as f32));
        means.map(|[mean, square]| (sign * mean + 0.0, (square - mean * mean).max(0.0).sqrt())).unzip()
    }
}
