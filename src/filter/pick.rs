//! Picks the lines with the highest total score that fit a budget, gap markers included.
//!
//! This is a knapsack problem, solved by Lagrangian relaxation: each byte costs a price, and bisection finds the lowest
//! price at which the best choice fits.

/// Narrows the price of a byte to well under one percent.
const PRICE_STEPS: usize = 14;
/// A gap costs the reader more than its marker's bytes, so blocks stay whole.
const GAP_WEIGHT: f32 = 2.0;

pub struct Item {
    pub score: f32,
    pub bytes: usize,
    /// Lines that are no candidates come before it, so a marker does too.
    pub after_gap: bool,
}

/// Marks the items to show. None is shown with a score per byte under `least_price`, unless it joins others.
pub fn pick(items: &[Item], budget: usize, gap_bytes: usize, least_price: f32) -> Vec<bool> {
    let fits = |shown: &[bool]| size(items, shown, gap_bytes) <= budget;
    let cheapest = best_at(least_price, items, gap_bytes);
    if fits(&cheapest) {
        return cheapest;
    }
    let (mut low, mut high) = (least_price, items.iter().map(|item| item.score).fold(least_price, f32::max));
    let mut shown = vec![false; items.len()];
    for _ in 0..PRICE_STEPS {
        let price = low.sqrt() * high.sqrt();
        match best_at(price, items, gap_bytes) {
            choice if fits(&choice) => (shown, high) = (choice, price),
            _ => low = price,
        }
    }
    top_up(&mut shown, items, budget, gap_bytes, least_price);
    shown
}

fn size(items: &[Item], shown: &[bool], gap_bytes: usize) -> usize {
    (0..items.len()).map(|index| size_at(index, items, shown, gap_bytes)).sum()
}

/// The bytes of one item if it is shown, and of the marker if a gap opens at it.
fn size_at(index: usize, items: &[Item], shown: &[bool], gap_bytes: usize) -> usize {
    let Some(item) = items.get(index) else { return 0 };
    let opens_gap = (index == 0 || shown[index - 1]) && (item.after_gap || !shown[index]);
    usize::from(shown[index]) * item.bytes + usize::from(opens_gap) * gap_bytes
}

/// The choice with the highest score, less `price` for each byte: a two-state Viterbi search.
fn best_at(price: f32, items: &[Item], gap_bytes: usize) -> Vec<bool> {
    let gap = f64::from(price * GAP_WEIGHT) * gap_bytes as f64;
    let (mut showing, mut hiding) = (0.0, f64::NEG_INFINITY);
    // For each item, hidden and shown: whether the best way there shows the item before.
    let mut trail = Vec::with_capacity(items.len());
    for item in items {
        let (go_on, stop) = (showing - if item.after_gap { gap } else { 0.0 }, showing - gap);
        trail.push([stop > hiding, go_on >= hiding]);
        showing = go_on.max(hiding) + f64::from(item.score) - f64::from(price) * item.bytes as f64;
        hiding = hiding.max(stop);
    }
    let mut shown = vec![false; items.len()];
    let mut state = showing >= hiding;
    for (slot, step) in shown.iter_mut().zip(trail).rev() {
        *slot = state;
        state = step[usize::from(state)];
    }
    shown
}

/// One price takes or leaves a block whole, so room may be left: this spends it line by line.
fn top_up(shown: &mut [bool], items: &[Item], budget: usize, gap_bytes: usize, least_price: f32) {
    let density = |index: usize| items[index].score / items[index].bytes as f32;
    let mut order: Vec<usize> =
        (0..items.len()).filter(|&index| !shown[index] && density(index) > least_price).collect();
    order.sort_by(|&a, &b| density(b).total_cmp(&density(a)));
    let mut used = size(items, shown, gap_bytes);
    for index in order {
        let local =
            |shown: &[bool]| size_at(index, items, shown, gap_bytes) + size_at(index + 1, items, shown, gap_bytes);
        let before = local(shown);
        shown[index] = true;
        match used + local(shown) - before {
            total if total <= budget => used = total,
            _ => shown[index] = false,
        }
    }
}
