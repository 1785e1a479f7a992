//! How likely each line is to explain a failure.
//!
//! Each cue points at some lines, spreads to their neighbours and is then scaled to an equal share of the whole.
//! So one error among a thousand warnings gets all of a share, and a thousand errors divide one.

use std::collections::HashMap;

use super::features::Features;
use super::line::{Line, MIN_CLIP_BYTES};
use super::repeats::{Counts, novelty};

/// A shape seen more often than this is the output's background, but for the first few lines of it.
const COMMON_SHAPE: u64 = 20;
const FIRST_FEW: u64 = 2;
/// Lines of a rare shape stand out, in any language, while they are fewer than one in this many.
const MONOTONY: usize = 50;
/// What is left of a cue after it crosses a line of background.
const BACKGROUND_DAMPING: f32 = 0.6;
/// What each further line of an error's block keeps of the error's worth.
const BLOCK_DECAY: f32 = 0.97;
/// The worth of a line's other copies, against its best.
const COPY_WORTH: f32 = 0.1;
/// A later copy must be this much better to count as the best, so that the first of two like blocks stays whole.
const LATER_COPY_MARGIN: f32 = 2.0;
/// What is left of the worth of a line of progress or a passed test, and of a warning or a blank line.
const ROUTINE_WORTH: f32 = 0.3;
const PASSED_WORTH: f32 = 0.2;
const WARNING_WORTH: f32 = 0.5;
const BLANK_WORTH: f32 = 0.1;
/// A longer line says more, and each look-alike less, though far from in proportion.
const LENGTH_POWER: f32 = 0.2;
const ALIKE_POWER: f32 = 0.3;

/// A line's signs, and what the other lines add to them.
#[derive(Clone, Copy, Default)]
struct Facts {
    signs: Features,
    novelty: f32,
    /// Above 0 for a line that belongs to an error before it: its trace, source or indented detail.
    block: f32,
    /// An exception, a place or a comparison follows closely.
    explained: bool,
    /// A test runner's own reader picked it.
    reason: bool,
    last: bool,
    background: bool,
    /// Its shape is rare, in output that is nearly all background.
    odd: bool,
    /// Scales every cue.
    interest: f32,
}

/// Which of the lines that a cue points at count most.
#[derive(Clone, Copy)]
enum Favour {
    All,
    First,
    Last,
}

pub struct Cue {
    points_at: fn(&Facts) -> f32,
    favour: Favour,
    /// What is left of it one line back, and one line on.
    reach: (f32, f32),
}

const fn cue(points_at: fn(&Facts) -> f32, favour: Favour, reach: (f32, f32)) -> Cue {
    Cue { points_at, favour, reach }
}

impl Facts {
    fn when(&self, sign: bool) -> f32 {
        if sign { self.novelty } else { 0.0 }
    }
}

/// For a command that failed. Shares fitted to real builds did worse on other projects than these equal ones.
pub const AFTER_FAILURE: &[Cue] = &[
    cue(|line| f32::from(line.last), Favour::All, (0.93, 0.0)),
    cue(|line| line.when(line.signs.alarm), Favour::All, (0.85, 0.92)),
    cue(|line| line.when(line.signs.alarm), Favour::First, (0.5, 0.95)),
    cue(|line| line.when(line.signs.verdict), Favour::All, (0.85, 0.6)),
    cue(|line| line.when(line.signs.verdict), Favour::First, (0.6, 0.98)),
    cue(|line| line.when(line.signs.verdict), Favour::Last, (0.6, 0.92)),
    cue(|line| line.when(line.signs.verdict && line.explained), Favour::All, (0.0, 0.92)),
    cue(|line| line.block, Favour::All, (0.5, 0.0)),
    cue(|line| line.block, Favour::Last, (0.3, 0.3)),
    cue(|line| line.when(line.signs.alarm || line.signs.complaint), Favour::Last, (0.8, 0.8)),
    cue(|line| line.when(line.signs.red), Favour::All, (0.5, 0.8)),
    cue(|line| line.when(line.signs.comparison), Favour::All, (0.5, 0.8)),
    cue(|line| line.when(line.signs.trouble), Favour::Last, (0.5, 0.8)),
    cue(|line| line.when(line.signs.place && !line.signs.frame && !line.signs.warning), Favour::Last, (0.5, 0.8)),
    cue(|line| line.when(!line.background), Favour::Last, (0.0, 0.0)),
    cue(|line| line.when(line.odd), Favour::All, (0.0, 0.0)),
    cue(|line| line.when(line.reason), Favour::All, (0.7, 0.7)),
    cue(|line| line.when(line.reason), Favour::First, (0.0, 0.0)),
    cue(|line| f32::from(line.reason), Favour::First, (0.5, 0.98)),
    cue(|line| line.when(line.signs.owners), Favour::All, (0.3, 0.5)),
];

/// For a command that succeeded or still runs: its errors, and little else.
pub const WITHOUT_FAILURE: &[Cue] = &[
    cue(|line| line.when(line.signs.alarm), Favour::All, (0.55, 0.55)),
    cue(|line| line.block, Favour::All, (0.0, 0.0)),
    cue(|line| line.when(line.signs.red), Favour::All, (0.2, 0.3)),
    cue(|line| line.when(line.signs.complaint), Favour::All, (0.1, 0.2)),
    cue(|line| line.when(line.odd), Favour::All, (0.0, 0.0)),
    cue(|line| line.when(line.signs.owners), Favour::All, (0.3, 0.5)),
];

fn gather(lines: &[Line], signs: &[Features], reasons: &[u64]) -> Vec<Facts> {
    let mut totals = HashMap::new();
    signs.iter().for_each(|signs| *totals.entry(signs.shape).or_insert(0) += 1);
    let is_rare = |signs: &Features| totals[&signs.shape] <= FIRST_FEW;
    let monotonous = signs.iter().filter(|signs| is_rare(signs)).count() * MONOTONY < lines.len();
    let (mut shapes, mut families) = (Counts::default(), Counts::default());
    // The indent of the error whose block is open, and what is left of its worth.
    let mut open: Option<(usize, f32)> = None;
    let mut facts = Vec::with_capacity(lines.len());
    for (index, (line, &own)) in lines.iter().zip(signs).enumerate() {
        let nth = shapes.add(own.shape);
        let loud = own.alarm || own.red;
        let novelty = novelty(nth, if own.alarm || own.complaint { families.add(own.family) } else { 1 });
        let follows = index > 0 && lines[index - 1].end() == line.number;
        let belongs = |indent| own.blank || own.frame || own.snippet || (own.indent > indent && !own.routine);
        open =
            open.filter(|&(indent, _)| follows && belongs(indent)).map(|(indent, left)| (indent, left * BLOCK_DECAY));
        let block = open.filter(|_| !own.blank).map_or(0.0, |(_, left)| left);
        if loud && novelty > block {
            open = Some((open.map_or(own.indent, |(indent, _)| indent), novelty));
        }
        let next = signs[index + 1..].iter().take(3);
        facts.push(Facts {
            signs: own,
            novelty,
            block,
            explained: next.clone().any(|next| next.exception || next.place || next.comparison),
            reason: reasons.binary_search(&line.number).is_ok(),
            last: index + 1 == lines.len(),
            background: own.passed
                || (totals[&own.shape] > COMMON_SHAPE && nth > FIRST_FEW && !own.blank && block < 0.1),
            odd: monotonous && is_rare(&own),
            interest: interest(line, &own, nth, block > 0.0),
        });
    }
    facts
}

fn interest(line: &Line, signs: &Features, nth_of_shape: u64, in_block: bool) -> f32 {
    let dull = [
        (signs.routine && !signs.alarm && !in_block, ROUTINE_WORTH),
        (signs.passed, PASSED_WORTH),
        (signs.warning, WARNING_WORTH),
        (signs.blank, BLANK_WORTH),
    ];
    let discount: f32 = dull.iter().filter(|(shown, _)| *shown).map(|(_, factor)| factor).product();
    let length = line.text.len().min(MIN_CLIP_BYTES) as f32 + 1.0;
    discount * length.powf(LENGTH_POWER) / (nth_of_shape as f32).powf(ALIKE_POWER)
}

/// `reasons` are the ascending numbers of lines known to explain the failure.
pub fn of_lines(lines: &[Line], signs: &[Features], reasons: &[u64], cues: &[Cue]) -> Vec<f32> {
    let facts = &gather(lines, signs, reasons);
    let mut worth = vec![0.0; lines.len()];
    for cue in cues {
        let spread = cue.spread(lines, facts);
        let total: f32 = spread.iter().sum();
        if total > 0.0 {
            worth.iter_mut().zip(spread).for_each(|(worth, part)| *worth += part / total);
        }
    }
    // A line need only be read once.
    let mut best_copies = HashMap::new();
    for (index, line) in lines.iter().enumerate() {
        let best = best_copies.entry(line.text.trim_ascii()).or_insert(index);
        if *best != index {
            let lesser =
                if worth[index] > LATER_COPY_MARGIN * worth[*best] { std::mem::replace(best, index) } else { index };
            worth[lesser] *= COPY_WORTH;
        }
    }
    worth
}

impl Cue {
    fn spread(&self, lines: &[Line], facts: &[Facts]) -> Vec<f32> {
        let mut seeds: Vec<f32> = facts.iter().map(self.points_at).collect();
        let mut earlier = 0.0;
        let discount = |seed: &mut f32| {
            earlier += *seed;
            *seed /= 1.0 + earlier;
        };
        match self.favour {
            Favour::All => {}
            Favour::First => seeds.iter_mut().for_each(discount),
            Favour::Last => seeds.iter_mut().rev().for_each(discount),
        }
        let mut spread = seeds.clone();
        let mut carry = |from: usize, to: usize, carried: f32, reach: f32| {
            let adjacent = lines[from.min(to)].end() == lines[from.max(to)].number;
            let damping = if facts[to].background { BACKGROUND_DAMPING } else { 1.0 };
            let carried = (carried + seeds[from]) * reach * damping;
            // Stopping early also keeps subnormal floats, which are slow, out of the sums.
            let carried = if adjacent && carried > f32::EPSILON { carried } else { 0.0 };
            spread[to] += carried;
            carried
        };
        (1..lines.len()).rev().fold(0.0, |carried, from| carry(from, from - 1, carried, self.reach.0));
        (1..lines.len()).fold(0.0, |carried, to| carry(to - 1, to, carried, self.reach.1));
        spread.iter().zip(facts).map(|(part, line)| part * line.interest).collect()
    }
}
