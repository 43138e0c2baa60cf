//! Matrices of floats, with a row for each point.

use std::ops::Range;

use crate::nn::convolution::at_least;
use crate::nn::gemm::Panel;
use crate::nn::simd::F32x8;

/// A row is filled up to whole panels with zeros.
#[derive(Default)]
pub struct Matrix {
    data: Vec<Panel>,
    rows: usize,
    /// Of each row.
    panels: usize,
}

impl Matrix {
    /// What it then holds means nothing.
    pub fn shaped(&mut self, rows: usize, panels: usize) -> &mut Matrix {
        (self.rows, self.panels) = (rows, panels);
        at_least(&mut self.data, rows * panels);
        self
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Panel] {
        &self.data[row * self.panels..][..self.panels]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [Panel] {
        &mut self.data[row * self.panels..][..self.panels]
    }

    #[inline(always)]
    pub fn rows_mut(&mut self, rows: Range<usize>) -> &mut [F32x8] {
        self.data[rows.start * self.panels..rows.end * self.panels].as_flattened_mut()
    }

    /// All from a row and a panel on, and the distance from one row to the next.
    pub fn tail_mut(&mut self, row: usize, panel: usize) -> (&mut [Panel], usize) {
        (&mut self.data[row * self.panels + panel..], self.panels)
    }

    pub fn part(&self, rows: Range<usize>, panels: Range<usize>) -> Part<'_> {
        let data = &self.data[rows.start * self.panels + panels.start..];
        Part { data, step: self.panels, rows: rows.len(), panels: panels.len() }
    }

    pub fn some_rows(&self, rows: Range<usize>) -> Part<'_> {
        self.part(rows, 0..self.panels)
    }
}

/// A rectangle of a matrix.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    data: &'a [Panel],
    step: usize,
    pub rows: usize,
    pub panels: usize,
}

impl<'a> Part<'a> {
    #[inline(always)]
    pub fn row(&self, row: usize) -> &'a [Panel] {
        &self.data[row * self.step..][..self.panels]
    }
}
