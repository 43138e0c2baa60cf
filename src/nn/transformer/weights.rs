//! The right side of a matrix product: a layer's weights, or a head's keys or values.
//!
//! Many are packed one after another. Each panel of outputs has its scales, its corrections, and then its slabs.

use super::matrix::Part;
use crate::nn::gemm::{PANEL, Panel, Slab, pack};
use crate::nn::inner_product::{LARGEST, column_corrections};
use crate::nn::model::Dense;
use crate::nn::simd::{Lanes, Portable};

const HEADER: usize = 2;

/// Where some weights lie among a packer's words.
#[derive(Clone, Copy)]
pub struct Weights {
    start: usize,
    end: usize,
    pub panels: usize,
}

impl Weights {
    pub fn within(self, words: &[Panel]) -> Packed<'_> {
        Packed { words: &words[self.start..self.end], panels: self.panels }
    }
}

#[derive(Clone, Copy)]
pub struct Packed<'a> {
    words: &'a [Panel],
    pub panels: usize,
}

impl<'a> Packed<'a> {
    /// Each panel's scales, corrections and slabs.
    #[inline(always)]
    pub fn panels(self) -> impl Iterator<Item = (&'a Panel, &'a Panel, &'a [Slab])> {
        let panels = self.words.chunks_exact(self.words.len() / self.panels);
        panels.map(|panel| (&panel[0], &panel[1], panel[HEADER..].as_chunks().0))
    }
}

/// Where an output comes from: a layer and one of its own; or nowhere, so that it is zero.
pub type Source<'a> = Option<(&'a Dense, usize)>;

#[derive(Default)]
pub struct Packer {
    words: Vec<Panel>,
    quantised: bool,
    /// One panel, by input.
    unpacked: Vec<Panel>,
}

impl Packer {
    pub fn restart(&mut self, quantised: bool) {
        self.words.clear();
        self.quantised = quantised;
    }

    pub fn words(&self) -> &[Panel] {
        &self.words
    }

    /// `inputs` names one of the layers' inputs for each of the result's, and a factor for it.
    pub fn layer(&mut self, inputs: &[Option<(usize, f32)>], outputs: &[Source]) -> Weights {
        let start = self.words.len();
        for outputs in outputs.chunks(PANEL) {
            self.unpacked = vec![Panel::default(); inputs.len()];
            for (panel, &input) in self.unpacked.iter_mut().zip(inputs) {
                for (weight, &output) in bytemuck::cast_mut::<_, [f32; PANEL]>(panel).iter_mut().zip(outputs) {
                    if let (Some((row, factor)), Some((layer, column))) = (input, output) {
                        *weight = factor * layer.weights[row * layer.outputs() + column];
                    }
                }
            }
            self.pack_panel(Portable);
        }
        Weights { start, end: self.words.len(), panels: outputs.len().div_ceil(PANEL) }
    }

    /// Takes an input from each row of a matrix, and an output from each channel.
    pub fn matrix<L: Lanes>(&mut self, lanes: L, part: Part) -> Weights {
        let start = self.words.len();
        lanes.run(
            #[inline(always)]
            || {
                for panel in 0..part.panels {
                    self.unpacked.resize(part.rows, Panel::default());
                    for (row, input) in self.unpacked.iter_mut().enumerate() {
                        *input = part.row(row)[panel];
                    }
                    self.pack_panel(lanes);
                }
            },
        );
        Weights { start, end: self.words.len(), panels: part.panels }
    }

    /// Takes panels that are packed already: `append` adds each one's scales, corrections and slabs.
    pub fn ready_made(&mut self, panels: usize, mut append: impl FnMut(usize, &mut Vec<Panel>)) -> Weights {
        let start = self.words.len();
        (0..panels).for_each(|panel| append(panel, &mut self.words));
        Weights { start, end: self.words.len(), panels }
    }

    #[inline(always)]
    fn pack_panel<L: Lanes>(&mut self, lanes: L) {
        self.unpacked.resize(self.unpacked.len().next_multiple_of(PANEL), Panel::default());
        let start = self.words.len();
        self.words.extend([Panel::default(); HEADER]);
        self.words[start] = pack(lanes, &self.unpacked, self.quantised.then_some(LARGEST), &mut self.words);
        if self.quantised {
            self.words[start + 1] = column_corrections(lanes, &self.words[start + HEADER..]);
        }
    }
}
