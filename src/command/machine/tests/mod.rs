//! The AI, the person, the shell and the clock, in any order.

mod world;

use std::time::Duration;

use proptest::{collection::vec, prelude::*};
use regex::Regex;

use self::world::{Step, World};
use super::Holder;
use crate::{platform::Reading, terminal::tests::seeded};

/// What the AI can call; `Call` itself cannot be shown when a case fails.
#[derive(Clone, Copy, Debug)]
enum Tool {
    Execute,
    SendInput,
    Poll,
    WaitFor,
    Interrupt,
    Start,
    Settle,
    Restart,
}

fn wait() -> impl Strategy<Value = crate::command::Wait> {
    let limit = prop::sample::select(vec![0, 50, 1000, 30_000]).prop_map(Duration::from_millis);
    let idle = prop::option::weighted(0.3, (0..700_u64).prop_map(Duration::from_millis));
    let expect = prop::option::weighted(0.3, Just(Regex::new(r"[05]>").unwrap()));
    (limit, idle, expect).prop_map(|(limit, idle, expect)| crate::command::Wait { limit, idle, expect })
}

fn step() -> impl Strategy<Value = Step> {
    use Tool::*;
    let tools = vec![Execute, Execute, Execute, SendInput, SendInput, Poll, Poll, WaitFor, Interrupt, Start, Settle];
    prop_oneof![
        20 => (prop::sample::select(tools), wait()).prop_map(|(tool, wait)| Step::Call(tool, wait)),
        1 => wait().prop_map(|wait| Step::Call(Restart, wait)),
        4 => any::<usize>().prop_map(Step::Cancel),
        6 => prop::sample::select(vec!["x", "\r", "a\rb\r"]).prop_map(Step::Press),
        3 => prop::sample::select(vec![Holder::Person, Holder::Shared, Holder::Shared]).prop_map(Step::Hand),
        30 => Just(Step::Proceed),
        14 => any::<bool>().prop_map(|whole| Step::Print { whole }),
        4 => Just(Step::Ask),
        8 => prop::sample::select(vec![Reading::Yes, Reading::No, Reading::Unknown]).prop_map(Step::Show),
        12 => prop::sample::select(vec![1, 20, 100, 450, 1100, 25_000]).prop_map(Step::Pass),
        5 => Just(Step::End),
        1 => Just(Step::Exit),
    ]
}

proptest! {
    #![proptest_config(seeded(600))]

    /// `World` also asserts at each step that the AI keeps out of the person's program, and that no timer spins.
    #[test]
    fn every_call_gets_one_answer_and_every_line_is_given_once(steps in vec(step(), 1..150), interrupt_on_cancel: bool) {
        let mut world = World::new(interrupt_on_cancel);
        steps.into_iter().for_each(|step| world.take(step));
        world.assert_that_time_alone_answers_every_call();
        world.assert_that_all_output_is_given_once();
    }
}
