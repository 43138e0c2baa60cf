//! Tiny random networks in KataGo's formats.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::model::{GLOBALS, Model, PLANES};
use crate::random::Random;

/// No width is a multiple of 16, or even of 8, so that every padding is tried.
const WIDTH: usize = 20;

/// A network with a plain block, a pooling block, and a nested block that holds one of each.
pub fn file(format: usize, binary: bool) -> Vec<u8> {
    let mut file = Writer { bytes: Vec::new(), format, binary, random: Random::new(7) };
    file.words(&format!("tiny {format} {PLANES} {GLOBALS}"));
    file.since(13, "20 10 15 25 40 0.25 30");
    file.since(15, "0 0 0 0 0 0 0 0");
    file.words(&format!("trunk 3 {WIDTH} 12 12 0 5"));
    file.since(15, "0 0 0 0 0 0");
    file.convolution(if format < 11 { 5 } else { 3 }, PLANES, WIDTH);
    file.matrix(GLOBALS, WIDTH);
    file.block(WIDTH, 35, None);
    file.block(WIDTH, 12, Some(5));
    file.words("nested_bottleneck_block nested 2");
    file.norm(WIDTH);
    file.convolution(1, WIDTH, 10);
    file.block(10, 10, None);
    file.block(10, 7, Some(3));
    file.norm(10);
    file.convolution(1, 10, WIDTH);
    file.norm(WIDTH);
    file.heads();
    file.bytes
}

pub fn compressed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn model(format: usize) -> Model {
    super::katago::read(&file(format, true)[..]).unwrap().0
}

struct Writer {
    bytes: Vec<u8>,
    format: usize,
    binary: bool,
    random: Random,
}

impl Writer {
    fn words(&mut self, words: &str) {
        self.bytes.extend(words.replace(' ', "\n").bytes().chain(*b"\n"));
    }

    fn since(&mut self, format: usize, words: &str) {
        if self.format >= format {
            self.words(words);
        }
    }

    fn array(&mut self, length: usize, mean: f32, reach: f32) {
        self.bytes.extend(if self.binary { &b"@BIN@"[..] } else { b"" });
        for _ in 0..length {
            let number = mean + reach * (self.random.below(2001) as f32 / 1000.0 - 1.0);
            self.bytes.extend(if self.binary {
                number.to_le_bytes().into()
            } else {
                format!("{number} ").into_bytes()
            });
        }
        self.bytes.push(b'\n');
    }

    fn convolution(&mut self, side: usize, inputs: usize, outputs: usize) {
        self.words(&format!("conv {side} {side} {inputs} {outputs} 1 1"));
        self.array(side * side * inputs * outputs, 0.0, 2.0 / (inputs as f32).sqrt() / side as f32);
    }

    fn matrix(&mut self, inputs: usize, outputs: usize) {
        self.words(&format!("matrix {inputs} {outputs}"));
        self.array(inputs * outputs, 0.0, 1.0 / (inputs as f32).sqrt());
    }

    fn biased(&mut self, inputs: usize, outputs: usize) {
        self.matrix(inputs, outputs);
        self.words(&format!("bias {outputs}"));
        self.array(outputs, 0.0, 0.3);
    }

    fn activation(&mut self) {
        self.words("activation");
        let kind = self.random.pick(&["MISH", "MISH", "RELU", "IDENTITY"]).unwrap();
        self.since(11, &format!("ACTIVATION_{kind}"));
    }

    fn norm(&mut self, width: usize) {
        let has_scale = self.random.percent(50);
        self.words(&format!("norm {width} 1e-4 {} 1", u8::from(has_scale)));
        for mean in [0.0, 1.0].into_iter().chain(has_scale.then_some(1.0)).chain([0.0]) {
            self.array(width, mean, 0.3);
        }
        self.activation();
    }

    fn pooling(&mut self, side: usize, inputs: usize, pooled: usize, outputs: usize) {
        self.convolution(side, inputs, pooled);
        self.norm(pooled);
        self.matrix(3 * pooled, outputs);
    }

    fn block(&mut self, width: usize, inner: usize, pooled: Option<usize>) {
        self.words(if pooled.is_some() { "gpool_block pooling" } else { "ordinary_block plain" });
        self.norm(width);
        self.convolution(3, width, inner);
        pooled.into_iter().for_each(|pooled| self.pooling(3, width, pooled, inner));
        self.norm(inner);
        self.convolution(3, inner, width);
    }

    fn heads(&mut self) {
        let policies = 1 << (usize::from(self.format >= 12) + usize::from(self.format >= 16));
        self.words("policy");
        self.convolution(1, WIDTH, 6);
        self.pooling(1, WIDTH, 9, 6);
        self.norm(6);
        self.convolution(1, 6, policies);
        if self.format >= 15 {
            self.biased(27, 6);
            self.activation();
        }
        self.matrix(if self.format >= 15 { 6 } else { 27 }, policies);
        self.words("value");
        self.convolution(1, WIDTH, 11);
        self.norm(11);
        self.biased(33, 14);
        self.activation();
        self.biased(14, 3);
        self.biased(14, if self.format >= 9 { 6 } else { 4 });
        self.convolution(1, 11, 1);
    }
}
