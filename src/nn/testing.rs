//! Tiny random networks in KataGo's formats.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::model::{GLOBALS, METADATA, Model, PLANES};
use crate::random::Random;

/// No width is a multiple of 16, or even of 8, so that every padding is tried.
const WIDTH: usize = 20;

/// A network with a plain block, a pooling block, and a nested block that holds one of each.
pub fn file(format: usize, binary: bool) -> Vec<u8> {
    let mut file = Writer::begin(format, binary, 3, false, false);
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

/// A network of format 17 with every kind of attention, in and out of bottlenecks and beside a convolution. Its trunk
/// ends in an RMS norm, over each point or the whole board.
pub fn transformer_file(binary: bool, whole_board: bool, is_human_style: bool) -> Vec<u8> {
    let mut file = Writer::begin(17, binary, 5, is_human_style, true);
    file.attention(WIDTH, [4, 2, 18, 5], "1 1");
    file.feed_forward(WIDTH, 37);
    for side in [1, 3] {
        file.words("nested_bottleneck_block nested 2");
        file.norm(WIDTH);
        file.convolution(side, WIDTH, 10);
        file.attention(10, [2, 2, 8, 20], if side == 1 { "1 0" } else { "0 0" });
        file.feed_forward(10, 7);
        file.norm(10);
        file.convolution(1, 10, WIDTH);
    }
    file.block(WIDTH, 12, None);
    file.words(&format!("tip {WIDTH} 1e-6 {} 0", u8::from(whole_board)));
    file.array(WIDTH, 1.0, 0.3);
    file.array(WIDTH, 0.0, 0.3);
    file.activation();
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
    /// All that comes before the blocks.
    fn begin(format: usize, binary: bool, blocks: usize, is_human_style: bool, has_rms_tip: bool) -> Writer {
        let mut file = Writer { bytes: Vec::new(), format, binary, random: Random::new(7) };
        file.words(&format!("tiny {format} {PLANES} {GLOBALS}"));
        file.since(13, "20 10 15 25 40 0.25 30");
        file.since(15, &format!("{} 0 0 0 0 0 0 0", u8::from(is_human_style)));
        file.words(&format!("trunk {blocks} {WIDTH} 12 12 0 5"));
        file.since(15, &format!("{} 0 0 0 0 0", u8::from(has_rms_tip)));
        file.convolution(if format < 11 { 5 } else { 3 }, PLANES, WIDTH);
        file.matrix(GLOBALS, WIDTH);
        if is_human_style {
            file.words(&format!("metadata {METADATA}"));
            for (inputs, outputs) in [(METADATA, 9), (9, 7)] {
                file.biased(inputs, outputs);
                file.activation();
            }
            file.matrix(7, WIDTH);
        }
        file
    }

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
        self.numbers(length, mean, reach);
        self.bytes.push(b'\n');
    }

    fn numbers(&mut self, length: usize, mean: f32, reach: f32) {
        for _ in 0..length {
            let number = mean + reach * (self.random.below(2001) as f32 / 1000.0 - 1.0);
            self.bytes.extend(if self.binary {
                number.to_le_bytes().into()
            } else {
                format!("{number} ").into_bytes()
            });
        }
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
        let kind = self.random.pick(&["MISH", "SILU", "RELU", "IDENTITY"]).unwrap();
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

    fn rms_norm(&mut self, width: usize) {
        self.words(&format!("rms {width} 1e-6"));
        self.array(width, 2.0, 1.0);
    }

    /// `rotation` is whether there is one, and whether it is learnt.
    fn attention(&mut self, width: usize, [heads, shared, key, value]: [usize; 4], rotation: &str) {
        self.words(&format!("transformer_attention_block attention {heads} {shared} {key} {value} {rotation}"));
        self.rms_norm(width);
        [heads * key, shared * key, shared * value].into_iter().for_each(|outputs| self.matrix(width, outputs));
        self.matrix(heads * value, width);
        if rotation == "1 1" {
            self.words(&format!("frequencies {shared} {} 2", key / 2));
            self.array(shared * key, 0.0, 1.0);
        } else if rotation == "1 0" {
            self.words("base 100.0");
        }
    }

    /// The second hidden channel is dead.
    fn feed_forward(&mut self, width: usize, hidden: usize) {
        self.words(&format!("transformer_ffn_block swiglu {width} {hidden} 1"));
        self.rms_norm(width);
        (0..2).for_each(|_| self.matrix(width, hidden));
        self.words(&format!("matrix {hidden} {width}"));
        self.bytes.extend(if self.binary { &b"@BIN@"[..] } else { b"" });
        (0..hidden).for_each(|channel| self.numbers(width, 0.0, if channel == 1 { 0.0 } else { 0.2 }));
        self.bytes.push(b'\n');
    }

    fn heads(&mut self) {
        let policies = 1 << (usize::from(self.format >= 12) + usize::from(self.format == 16));
        self.words("policy");
        self.since(17, "2 0 0 0");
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
        self.since(17, "0 0 0");
        self.convolution(1, WIDTH, 11);
        self.norm(11);
        self.biased(33, 14);
        self.activation();
        self.biased(14, 3);
        self.biased(14, if self.format >= 9 { 6 } else { 4 });
        self.convolution(1, 11, 1);
    }
}
