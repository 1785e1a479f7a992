//! How likely each line is to explain a failure.
//!
//! Each heuristic scores some lines, spreads that to their neighbours, and is then scaled so that its scores sum to 1.
//! So one error among a thousand warnings gets all of a heuristic's score, and a thousand errors divide it.

use std::collections::HashMap;

use super::features::Features;
use super::line::{Line, MIN_CLIP_BYTES};
use super::repeats::{Counts, novelty};

/// Lines of a template seen more often than this are noise, except for the first few.
const COMMON_TEMPLATE_LINES: u64 = 20;
const FIRST_FEW: u64 = 2;
/// Lines of a rare template are outliers, in any language, while they are fewer than one in this many.
const OUTLIER_RATIO: usize = 50;
/// The share of a spreading score that crosses a line of noise.
const NOISE_DAMPING: f32 = 0.6;
/// What each further line of an error's block keeps of the error's score.
const BLOCK_DECAY: f32 = 0.97;
/// The weight of a line's other copies, against its best-scoring one.
const COPY_WEIGHT: f32 = 0.1;
/// A later copy must be this much better to count as the best, so that the first of two like blocks stays whole.
const LATER_COPY_MARGIN: f32 = 2.0;
/// The weights of a line of progress, a passed test, a warning and a blank line, against 1 for any other.
const PROGRESS_WEIGHT: f32 = 0.3;
const PASSED_WEIGHT: f32 = 0.2;
const WARNING_WEIGHT: f32 = 0.5;
const BLANK_WEIGHT: f32 = 0.1;
/// A longer line says more, and each similar line less, though far from in proportion.
const LENGTH_POWER: f32 = 0.2;
const ALIKE_POWER: f32 = 0.3;

/// A line's own features, and those that depend on the lines around it.
#[derive(Clone, Copy, Default)]
struct LineContext {
    features: Features,
    novelty: f32,
    /// Above 0 for a line that belongs to an error before it: its trace, source or indented detail.
    block: f32,
    /// An exception, a location or a comparison follows closely.
    explained: bool,
    /// A test runner's parser picked it.
    reason: bool,
    last: bool,
    noise: bool,
    /// Its template is rare, in output that is nearly all noise.
    outlier: bool,
    /// Scales its score from every heuristic.
    weight: f32,
}

/// Which of the lines that a heuristic scores count most.
#[derive(Clone, Copy)]
enum Bias {
    All,
    First,
    Last,
}

pub struct Heuristic {
    strength: fn(&LineContext) -> f32,
    bias: Bias,
    /// The share of a score that spreads to the line before, and to the line after.
    decay: (f32, f32),
}

const fn heuristic(strength: fn(&LineContext) -> f32, bias: Bias, decay: (f32, f32)) -> Heuristic {
    Heuristic { strength, bias, decay }
}

impl LineContext {
    fn when(&self, feature: bool) -> f32 {
        if feature { self.novelty } else { 0.0 }
    }
}

/// For a command that failed. Weights fitted to real builds did worse on other projects than these equal ones.
pub const AFTER_FAILURE: &[Heuristic] = &[
    heuristic(|line| f32::from(line.last), Bias::All, (0.93, 0.0)),
    heuristic(|line| line.when(line.features.error), Bias::All, (0.85, 0.92)),
    heuristic(|line| line.when(line.features.error), Bias::First, (0.5, 0.95)),
    heuristic(|line| line.when(line.features.test_failed), Bias::All, (0.85, 0.6)),
    heuristic(|line| line.when(line.features.test_failed), Bias::First, (0.6, 0.98)),
    heuristic(|line| line.when(line.features.test_failed), Bias::Last, (0.6, 0.92)),
    heuristic(|line| line.when(line.features.test_failed && line.explained), Bias::All, (0.0, 0.92)),
    heuristic(|line| line.block, Bias::All, (0.5, 0.0)),
    heuristic(|line| line.block, Bias::Last, (0.3, 0.3)),
    heuristic(|line| line.when(line.features.error || line.features.mentions_failure), Bias::Last, (0.8, 0.8)),
    heuristic(|line| line.when(line.features.red), Bias::All, (0.5, 0.8)),
    heuristic(|line| line.when(line.features.comparison), Bias::All, (0.5, 0.8)),
    heuristic(|line| line.when(line.features.problem_word), Bias::Last, (0.5, 0.8)),
    heuristic(
        |line| line.when(line.features.location && !line.features.stack_frame && !line.features.warning),
        Bias::Last,
        (0.5, 0.8),
    ),
    heuristic(|line| line.when(!line.noise), Bias::Last, (0.0, 0.0)),
    heuristic(|line| line.when(line.outlier), Bias::All, (0.0, 0.0)),
    heuristic(|line| line.when(line.reason), Bias::All, (0.7, 0.7)),
    heuristic(|line| line.when(line.reason), Bias::First, (0.0, 0.0)),
    heuristic(|line| f32::from(line.reason), Bias::First, (0.5, 0.98)),
    heuristic(|line| line.when(line.features.matches_pattern), Bias::All, (0.3, 0.5)),
];

/// For a command that succeeded or still runs: its errors, and little else.
pub const WITHOUT_FAILURE: &[Heuristic] = &[
    heuristic(|line| line.when(line.features.error), Bias::All, (0.55, 0.55)),
    heuristic(|line| line.block, Bias::All, (0.0, 0.0)),
    heuristic(|line| line.when(line.features.red), Bias::All, (0.2, 0.3)),
    heuristic(|line| line.when(line.features.mentions_failure), Bias::All, (0.1, 0.2)),
    heuristic(|line| line.when(line.outlier), Bias::All, (0.0, 0.0)),
    heuristic(|line| line.when(line.features.matches_pattern), Bias::All, (0.3, 0.5)),
];

fn line_contexts(lines: &[Line], features: &[Features], reasons: &[u64]) -> Vec<LineContext> {
    let mut totals = HashMap::new();
    features.iter().for_each(|features| *totals.entry(features.template).or_insert(0) += 1);
    let is_rare = |features: &Features| totals[&features.template] <= FIRST_FEW;
    let monotonous = features.iter().filter(|features| is_rare(features)).count() * OUTLIER_RATIO < lines.len();
    let (mut templates, mut wordings) = (Counts::default(), Counts::default());
    // The indent of the error whose block is open, and what is left of its score.
    let mut open: Option<(usize, f32)> = None;
    let mut contexts = Vec::with_capacity(lines.len());
    for (index, (line, &own)) in lines.iter().zip(features).enumerate() {
        let nth = templates.add(own.template);
        let is_error = own.error || own.red;
        let novelty = novelty(nth, if own.error || own.mentions_failure { wordings.add(own.wording) } else { 1 });
        let follows = index > 0 && lines[index - 1].end() == line.number;
        let belongs = |indent| own.blank || own.stack_frame || own.snippet || (own.indent > indent && !own.progress);
        open =
            open.filter(|&(indent, _)| follows && belongs(indent)).map(|(indent, left)| (indent, left * BLOCK_DECAY));
        let block = open.filter(|_| !own.blank).map_or(0.0, |(_, left)| left);
        if is_error && novelty > block {
            open = Some((open.map_or(own.indent, |(indent, _)| indent), novelty));
        }
        let next = features[index + 1..].iter().take(3);
        contexts.push(LineContext {
            features: own,
            novelty,
            block,
            explained: next.clone().any(|next| next.exception || next.location || next.comparison),
            reason: reasons.binary_search(&line.number).is_ok(),
            last: index + 1 == lines.len(),
            noise: own.passed
                || (totals[&own.template] > COMMON_TEMPLATE_LINES && nth > FIRST_FEW && !own.blank && block < 0.1),
            outlier: monotonous && is_rare(&own),
            weight: weight(line, &own, nth, block > 0.0),
        });
    }
    contexts
}

fn weight(line: &Line, features: &Features, nth_of_template: u64, in_block: bool) -> f32 {
    let discounts = [
        (features.progress && !features.error && !in_block, PROGRESS_WEIGHT),
        (features.passed, PASSED_WEIGHT),
        (features.warning, WARNING_WEIGHT),
        (features.blank, BLANK_WEIGHT),
    ];
    let discount: f32 = discounts.iter().filter(|(shown, _)| *shown).map(|(_, factor)| factor).product();
    let length = line.text.len().min(MIN_CLIP_BYTES) as f32 + 1.0;
    discount * length.powf(LENGTH_POWER) / (nth_of_template as f32).powf(ALIKE_POWER)
}

/// `reasons` are the ascending numbers of lines known to explain the failure.
pub fn of_lines(lines: &[Line], features: &[Features], reasons: &[u64], heuristics: &[Heuristic]) -> Vec<f32> {
    let contexts = &line_contexts(lines, features, reasons);
    let mut scores = vec![0.0; lines.len()];
    for heuristic in heuristics {
        let spread = heuristic.spread(lines, contexts);
        let total: f32 = spread.iter().sum();
        if total > 0.0 {
            scores.iter_mut().zip(spread).for_each(|(score, part)| *score += part / total);
        }
    }
    // A line need only be read once.
    let mut best_copies = HashMap::new();
    for (index, line) in lines.iter().enumerate() {
        let best = best_copies.entry(line.text.trim_ascii()).or_insert(index);
        if *best != index {
            let lesser =
                if scores[index] > LATER_COPY_MARGIN * scores[*best] { std::mem::replace(best, index) } else { index };
            scores[lesser] *= COPY_WEIGHT;
        }
    }
    scores
}

impl Heuristic {
    fn spread(&self, lines: &[Line], contexts: &[LineContext]) -> Vec<f32> {
        let mut seeds: Vec<f32> = contexts.iter().map(self.strength).collect();
        let mut earlier = 0.0;
        let discount = |seed: &mut f32| {
            earlier += *seed;
            *seed /= 1.0 + earlier;
        };
        match self.bias {
            Bias::All => {}
            Bias::First => seeds.iter_mut().for_each(discount),
            Bias::Last => seeds.iter_mut().rev().for_each(discount),
        }
        let mut spread = seeds.clone();
        let mut carry = |from: usize, to: usize, carried: f32, decay: f32| {
            let adjacent = lines[from.min(to)].end() == lines[from.max(to)].number;
            let damping = if contexts[to].noise { NOISE_DAMPING } else { 1.0 };
            let carried = (carried + seeds[from]) * decay * damping;
            // Stopping early also keeps subnormal floats, which are slow, out of the sums.
            let carried = if adjacent && carried > f32::EPSILON { carried } else { 0.0 };
            spread[to] += carried;
            carried
        };
        (1..lines.len()).rev().fold(0.0, |carried, from| carry(from, from - 1, carried, self.decay.0));
        (1..lines.len()).fold(0.0, |carried, to| carry(to - 1, to, carried, self.decay.1));
        spread.iter().zip(contexts).map(|(part, line)| part * line.weight).collect()
    }
}
