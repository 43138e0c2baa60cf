//! The forward pass by the definition of each layer: the slow twin of `network`.

use super::model::{
    Activation, BatchNorm, Block, BlockKind, Convolution, Dense, GlobalPooling, Inputs, Model, Outputs, PLANES,
    ResidualBlock, pooled,
};
use super::transformer::{Attention, Bottleneck, FeedForward, RmsNorm, TransformerLayer};
use crate::grid::Size;

/// By point and channel.
type Board = Vec<Vec<f32>>;

pub fn run(model: &Model, size: Size, inputs: &Inputs) -> Outputs {
    let pass = ForwardPass { model, size };
    let policy = &model.policy;
    let value = &model.value;
    let bits = |&point: &u32| (0..PLANES).map(|plane| (point >> plane & 1) as f32).collect();
    let stem = pass.convolve(&model.stem, &inputs.points.iter().map(bits).collect());
    let mut trunk = pass.blocks(&model.blocks, biased(stem, &model.stem_bias(inputs)));
    if let Some(rms) = model.tip_rms {
        let over_board = mean_square(&trunk.concat());
        for point in &mut trunk {
            let root = (if rms.whole_board { over_board } else { mean_square(point) } + rms.epsilon).sqrt();
            point.iter_mut().for_each(|x| *x /= root);
        }
    }
    let trunk_tip = normed(&trunk, &model.trunk_tip);

    let summary = pass.pool(&policy.pooling, &trunk_tip);
    let inner = biased(pass.layer(policy.first, &trunk_tip), &policy.pooling.to_bias.apply(&summary));
    let moves = pass.layer(policy.last, &normed(&inner, &policy.norm));
    let [policy, optimistic_policy] = policy.policies(|index| channel(&moves, index), summary);

    let inner = normed(&pass.layer(value.first, &trunk_tip), &value.norm);
    let (outcome, score) = value.values(&means(&inner), size.area());
    Outputs { policy, optimistic_policy, outcome, score, ownership: channel(&pass.layer(value.ownership, &inner), 0) }
}

struct ForwardPass<'a> {
    model: &'a Model,
    size: Size,
}

impl ForwardPass<'_> {
    fn blocks(&self, blocks: &[Block], trunk: Board) -> Board {
        blocks.iter().fold(trunk, |trunk, block| match block {
            Block::Residual(block) => sum(self.residual_branch(block, &trunk), &trunk),
            Block::Transformer(index) => self.transformer(&self.model.transformers[*index], trunk),
        })
    }

    fn residual_branch(&self, block: &ResidualBlock, trunk: &Board) -> Board {
        let input = normed(trunk, &block.first_norm);
        let inner = self.layer(block.first, &input);
        let inner = match &block.kind {
            BlockKind::Plain => inner,
            BlockKind::GlobalPooling(pooling) => biased(inner, &pooling.to_bias.apply(&self.pool(pooling, &input))),
            BlockKind::NestedBottleneck(blocks) => self.blocks(blocks, inner),
        };
        self.layer(block.second, &normed(&inner, &block.second_norm))
    }

    fn transformer(&self, layers: &[TransformerLayer], trunk: Board) -> Board {
        layers.iter().fold(trunk, |trunk, layer| {
            let change = match layer {
                TransformerLayer::Attention(attention) => self.attention(attention, &trunk),
                TransformerLayer::FeedForward(layer) => trunk.iter().map(|point| feed_forward(layer, point)).collect(),
                TransformerLayer::Bottleneck(Bottleneck { first_norm, first, layers, second_norm, second }) => {
                    let inner = self.transformer(layers, projected(first, &normed(&trunk, first_norm)));
                    projected(second, &normed(&inner, second_norm))
                }
            };
            sum(change, &trunk)
        })
    }

    fn attention(&self, layer: &Attention, trunk: &Board) -> Board {
        let input: Board = trunk.iter().map(|point| rms_normed(point, &layer.norm)).collect();
        let [queries, keys, values] = [&layer.query, &layer.key, &layer.value].map(|dense| projected(dense, &input));
        let mut attended = vec![Vec::new(); trunk.len()];
        for head in 0..layer.heads {
            let shared = head / (layer.heads / layer.shared_heads);
            let rotated = |board: &Board, head: usize, point: usize| -> Vec<f32> {
                let (column, row) = ((point % self.size.width()) as f32, (point / self.size.width()) as f32);
                let mut vector = board[point][head * layer.key_width..][..layer.key_width].to_vec();
                for (pair, [a, b]) in vector.as_chunks_mut().0.iter_mut().enumerate() {
                    let [across, down] = layer.frequencies(shared, pair);
                    let (sin, cos) = (column * across + row * down).sin_cos();
                    (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
                }
                vector
            };
            let keys: Board = (0..trunk.len()).map(|point| rotated(&keys, shared, point)).collect();
            for (point, attended) in attended.iter_mut().enumerate() {
                let query = rotated(&queries, head, point);
                let score = |key: &Vec<f32>| f64::from(dot(&query, key) / (layer.key_width as f32).sqrt()).exp();
                let total: f64 = keys.iter().map(score).sum();
                let shares: Vec<f32> = keys.iter().map(|key| (score(key) / total) as f32).collect();
                let channels = shared * layer.value_width..(shared + 1) * layer.value_width;
                attended.extend(channels.map(|index| dot(&shares, &channel(&values, index))));
            }
        }
        projected(&layer.output, &attended)
    }

    fn pool(&self, pooling: &GlobalPooling, input: &Board) -> Vec<f32> {
        let board = normed(&self.layer(pooling.layer, input), &pooling.norm);
        let largest: Vec<f32> =
            (0..board[0].len()).map(|i| channel(&board, i).into_iter().fold(-1.0, f32::max)).collect();
        pooled(&means(&board), &largest, board.len())
    }

    fn layer(&self, layer: usize, input: &Board) -> Board {
        self.convolve(&self.model.convolutions[layer], input)
    }

    fn convolve(&self, convolution: &Convolution, input: &Board) -> Board {
        let width = self.size.width();
        let side = convolution.side;
        let mut output = vec![vec![0.0; convolution.outputs]; input.len()];
        for (point, sums) in output.iter_mut().enumerate() {
            for (down, across) in (0..side * side).map(|tap| (tap / side, tap % side)) {
                let row = (point / width + down).wrapping_sub(side / 2);
                let column = (point % width + across).wrapping_sub(side / 2);
                if row < self.size.height() && column < width {
                    for (channel, x) in input[row * width + column].iter().enumerate() {
                        sums.iter_mut().zip(convolution.tap(down, across, channel)).for_each(|(sum, w)| *sum += x * w);
                    }
                }
            }
        }
        output
    }
}

fn feed_forward(layer: &FeedForward, point: &[f32]) -> Vec<f32> {
    let input = rms_normed(point, &layer.norm);
    let gated = layer.first.apply(&input).into_iter().zip(layer.gate.apply(&input));
    layer.second.apply(&gated.map(|(x, gate)| Activation::Silu.apply(x) * gate).collect::<Vec<_>>())
}

fn rms_normed(point: &[f32], norm: &RmsNorm) -> Vec<f32> {
    let root = (mean_square(point) + norm.epsilon).sqrt();
    point.iter().zip(&norm.scale).map(|(x, scale)| x / root * scale).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn mean_square(numbers: &[f32]) -> f32 {
    dot(numbers, numbers) / numbers.len() as f32
}

fn projected(dense: &Dense, board: &Board) -> Board {
    board.iter().map(|point| dense.apply(point)).collect()
}

fn sum(mut board: Board, other: &Board) -> Board {
    board.iter_mut().flatten().zip(other.iter().flatten()).for_each(|(sum, x)| *sum += x);
    board
}

fn normed(board: &Board, norm: &BatchNorm) -> Board {
    let apply = |(i, x): (usize, &f32)| norm.activation.apply(x * norm.scale[i] + norm.shift[i]);
    board.iter().map(|point| point.iter().enumerate().map(apply).collect()).collect()
}

fn biased(board: Board, bias: &[f32]) -> Board {
    board.iter().map(|point| point.iter().zip(bias).map(|(x, bias)| x + bias).collect()).collect()
}

fn channel(board: &Board, channel: usize) -> Vec<f32> {
    board.iter().map(|point| point[channel]).collect()
}

fn means(board: &Board) -> Vec<f32> {
    (0..board[0].len()).map(|i| channel(board, i).iter().sum::<f32>() / board.len() as f32).collect()
}
